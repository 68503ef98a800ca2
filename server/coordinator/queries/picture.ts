import { isLosslessNumber, stringify } from 'lossless-json';
import type { ConsoleResult } from '../../contract/queries/console.ts';
import { isJsonObject } from '../../runtime/json.ts';

type Picture = Pick<ConsoleResult, 'vertices' | 'edges'>;

const MOST_ELEMENTS = 500;
const CAPTION_LENGTH = 40;

/** The vertices and edges in some rows, however deep. An end that is not among them has only its id. */
export function pictureOf(rows: unknown[]): Picture {
  const vertices = new Map<string, Picture['vertices'][number]>();
  const edges = new Map<string, Picture['edges'][number]>();
  const json = (value: unknown): string => stringify(value) ?? 'null';

  function addVertex(id: unknown, label: string, name: unknown = id): void {
    vertices.set(json(id), {
      id: json(id),
      label,
      caption: [...String(name)].slice(0, CAPTION_LENGTH).join(''),
    });
  }

  function visit(value: unknown): void {
    if (vertices.size + edges.size >= MOST_ELEMENTS || isLosslessNumber(value)) return;
    if (Array.isArray(value)) return value.forEach(visit);
    if (!isJsonObject(value)) return;
    const { type, id, label, outV, inV, properties } = value;
    if (type === 'vertex' && typeof label === 'string') {
      const own = isJsonObject(properties) ? properties : {};
      addVertex(
        id,
        label,
        [own.name, ...Object.values(own)].find((one) => typeof one === 'string'),
      );
    } else if (type === 'edge' && typeof label === 'string') {
      edges.set(json(id), { id: json(id), label, from: json(outV), to: json(inV) });
      for (const end of [outV, inV]) if (!vertices.has(json(end))) addVertex(end, '');
    } else Object.values(value).forEach(visit);
  }

  visit(rows);
  return { vertices: [...vertices.values()], edges: [...edges.values()] };
}

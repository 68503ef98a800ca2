/** Every change to a vertex or an edge. Each runs inside the one transaction of its request. */
import { z } from 'zod';
import { readJson } from '../../runtime/exact-json.ts';
import type { JsonObject } from '../../runtime/json.ts';
import type { ElementKind, ElementRow } from '../../store/graph-data/rows.ts';
import type { EdgeLabel, VertexLabel } from '../../store/graph-data/schema-document.ts';
import {
  deleteElement,
  drawVertexIds,
  holdVertices,
  lockElement,
  putEdges,
  putVertices,
  setProperties,
} from '../../store/graph-data/writes.ts';
import { ApiError, invalid } from '../errors.ts';
import { bodyOf, ignored, jsonObject } from '../input.ts';
import type { Action } from '../input.ts';
import type { View } from '../served-graph.ts';
import { checkIdLength, edgeId, primaryKeyId, readVertexId } from './ids.ts';
import { changeProperties, readProperties, storedJson } from './properties.ts';
import { noSuchElement, showRow } from './show.ts';

const element = {
  id: z.unknown().optional(),
  type: ignored,
  label: z.string(),
  properties: jsonObject,
};
const ends = {
  outV: z.unknown().optional(),
  inV: z.unknown().optional(),
  outVLabel: z.string().optional(),
  inVLabel: z.string().optional(),
};

export const vertexBody = bodyOf(element);
export const edgeBody = bodyOf({ ...element, ...ends });
export const updateBodies = {
  vertex: bodyOf({ ...element, label: element.label.optional() }),
  edge: bodyOf({ ...element, ...ends, label: element.label.optional() }),
};

/** Names a field of the element at `place` in a request. */
export type FieldAt = (place: number, field: string) => string;

/** An element on its way to storage. `field` names its properties in the request. */
export interface Draft extends Pick<ElementRow, 'id' | 'source' | 'target'> {
  label: VertexLabel | EdgeLabel;
  properties: JsonObject;
  field: string;
}

export interface Batch<Body> {
  elements: Body[];
  at: FieldAt;
  /** Revises each draft, in its place, before it is stored. */
  revise?: (drafts: Draft[]) => Promise<Draft[]>;
}

async function toRows(drafts: Draft[], { revise }: Batch<unknown>): Promise<ElementRow[]> {
  return ((await revise?.(drafts)) ?? drafts).map(({ label, properties, field, ...ids }) => ({
    ...ids,
    label: label.id,
    properties: storedJson(label, properties, field),
  }));
}

/** Of rows with one id, the last wins, as if each had been written in turn. */
export function distinct(rows: ElementRow[]): ElementRow[] {
  return [...new Map(rows.map((row) => [row.id, row])).values()];
}

/** Adds vertices, or replaces the properties of those that exist. */
export async function addVertices(
  view: View,
  batch: Batch<z.infer<typeof vertexBody>>,
): Promise<ElementRow[]> {
  const { elements: vertices, at } = batch;
  const { schema } = view;
  const labelled = vertices.map((vertex, place) => ({
    ...vertex,
    label: schema.label('vertex', vertex.label, at(place, 'label')),
  }));
  const drawn = await drawVertexIds(
    view,
    labelled.filter(({ label }) => label.id_strategy === 'AUTOMATIC').length,
  );

  function idOf(label: VertexLabel, given: unknown, properties: JsonObject, field: string): string {
    const strategy = label.id_strategy;
    if (strategy !== 'AUTOMATIC' && strategy !== 'PRIMARY_KEY')
      return readVertexId(label, given, field);
    if (given !== undefined)
      throw invalid(field, `must be absent, since '${label.name}' has ${strategy} ids`);
    return strategy === 'AUTOMATIC' ? `L${drawn.shift()}` : primaryKeyId(schema, label, properties);
  }

  const drafts = labelled.map(({ label, ...vertex }, place): Draft => {
    const field = at(place, 'properties');
    const properties = readProperties(schema, label, vertex.properties, field);
    const id = idOf(label, vertex.id, properties, at(place, 'id'));
    checkIdLength('vertex', id, vertex.id === undefined ? field : at(place, 'id'));
    return { id, label, properties, field };
  });
  const rows = await toRows(drafts, batch);

  const last = distinct(rows);
  const written = await putVertices(view, last);
  const labels = new Map(last.map((row) => [row.id, row.label]));
  for (const [place, { id, label }] of rows.entries()) {
    // A vertex that changed its label would leave its edges with the wrong ends.
    if (!written.has(id) || labels.get(id) !== label) {
      throw invalid(at(place, 'id'), `'${id.slice(1)}' is the id of a vertex with another label`);
    }
  }
  return rows;
}

const ENDS = [
  { id: 'outV', stated: 'outVLabel', label: 'source_label' },
  { id: 'inV', stated: 'inVLabel', label: 'target_label' },
] as const;

/** Adds edges between vertices that exist, or replaces the properties of those that exist. */
export async function addEdges(
  view: View,
  batch: Batch<z.infer<typeof edgeBody>>,
): Promise<ElementRow[]> {
  const { elements: edges, at } = batch;
  const { schema } = view;
  const needed: { id: string; label: VertexLabel; field: string }[] = [];
  const drafts = edges.map((edge, place): Draft => {
    const label = schema.label('edge', edge.label, at(place, 'label'));
    const [source = '', target = ''] = ENDS.map((end) => {
      const field = at(place, end.id);
      const endLabel = schema.label('vertex', label[end.label], field);
      if ((edge[end.stated] ?? endLabel.name) !== endLabel.name) {
        throw invalid(
          at(place, end.stated),
          `must be '${endLabel.name}' for the edge label '${label.name}'`,
        );
      }
      const id = readVertexId(endLabel, edge[end.id], field);
      needed.push({ id, label: endLabel, field });
      return id;
    });
    const field = at(place, 'properties');
    const properties = readProperties(schema, label, edge.properties, field);
    const id = edgeId(schema, label, [source, target], properties);
    checkIdLength('edge', id, field);
    if ((edge.id ?? id) !== id) throw invalid(at(place, 'id'), `must be absent or '${id}'`);
    return { id, label, source, target, properties, field };
  });
  const rows = await toRows(drafts, batch);

  const held = await holdVertices(view, [...new Set(needed.map(({ id }) => id))]);
  for (const { id, label, field } of needed) {
    if (held.get(id) !== label.id) {
      throw invalid(field, `Invalid vertex id '${id.slice(1)}': no '${label.name}' vertex has it`);
    }
  }
  await putEdges(view, distinct(rows));
  return rows;
}

export async function updateElement(
  view: View,
  { kind, id, action }: { kind: ElementKind; id: string; action: Action },
  { properties: given, ...stated }: z.infer<(typeof updateBodies)[ElementKind]>,
): Promise<ElementRow> {
  const { schema } = view;
  const row = await lockElement(view, kind, id);
  if (!row) throw noSuchElement(kind, id);
  const actual = new Map<string, unknown>(Object.entries(showRow(schema, kind, row)));
  for (const [field, value] of Object.entries(stated)) {
    if (value !== actual.get(field)) throw invalid(field, 'cannot change: only properties can');
  }
  const stored = readJson(row.properties) as JsonObject;
  const label = schema.labelOf(kind, row.label);
  const properties = changeProperties(schema, label, stored, { action, given });
  const changed = { ...row, properties: storedJson(label, properties, 'properties') };
  await setProperties(view, kind, changed);
  return changed;
}

export async function removeElement(
  view: View,
  kind: ElementKind,
  id: string,
  labelName: string | undefined,
): Promise<void> {
  const label =
    labelName === undefined ? undefined : view.schema.label(kind, labelName, 'label').id;
  if (!(await deleteElement(view, kind, { id, label }))) {
    throw new ApiError(
      'invalid',
      `No such ${kind} with id: '${kind === 'vertex' ? id.slice(1) : id}'`,
    );
  }
}

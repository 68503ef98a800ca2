import { shapeOfScript } from '../../../gremlin/shape.ts';
import type { ClientRequest } from '../../protocol.ts';
import { readPath } from './path.ts';
import type { Path } from './path.ts';

/** Any other segment of a path may be an id, or a mistake that holds one. */
const ROUTE_WORDS = new Set(
  `graphspaces graphs graph vertices edges batch neighbours schema propertykeys vertexlabels edgelabels indexlabels
  searchindexes search tasks jobs rebuild gremlin algorithm computer variables traversers clear conf mode graph_read_mode
  compact snapshot_create snapshot_resume manage versions apis metrics auth login logout verify users groups targets
  belongs accesses projects`.split(/\s+/),
);
const PARAMETER = /(?<=^|&)[a-z_]{1,24}(?==)/g;

export function cypherOf({ body }: ClientRequest, { query }: Path): string {
  return body?.length ? body.toString() : (new URLSearchParams(query).get('cypher') ?? '');
}

export function shapeOf(request: ClientRequest): string {
  const { method, target } = request;
  const path = readPath(target);
  if (typeof path === 'string') return method;
  if (path.area === 'cypher') return shapeOfScript(cypherOf(request, path));
  const [whole = ''] = path.target.split('?', 1);
  const segments = whole
    .split('/')
    .filter(Boolean)
    .slice(path.graph ? 4 : 0, 9);
  const words = segments.map((segment, place) => {
    const isAlgorithm = place === 1 && path.area === 'traversers' && /^[a-z]{1,30}$/.test(segment);
    return isAlgorithm || ROUTE_WORDS.has(segment) ? segment : '?';
  });
  const parameters = [...new Set(path.query.match(PARAMETER))].sort().slice(0, 12);
  return `${method} ${[path.graph ? 'G' : '', ...words].join('/')}${parameters.length ? ` (${parameters.join(', ')})` : ''}`;
}

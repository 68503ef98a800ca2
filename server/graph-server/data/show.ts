import { readJson } from '../../runtime/exact-json.ts';
import type { ElementKind, ElementRow } from '../../store/graph-data/rows.ts';
import { ApiError } from '../errors.ts';
import type { Schema } from '../schema/schema.ts';
import { showVertexId } from './ids.ts';

export const PLURALS = { vertex: 'vertices', edge: 'edges' } as const;

export function showId(kind: ElementKind, id: string): unknown {
  return kind === 'vertex' ? showVertexId(id) : id;
}

/** A vertex or an edge as HugeGraph's routes give it. */
export function showRow(schema: Schema, kind: ElementKind, row: ElementRow): object {
  const label = schema.labelOf(kind, row.label);
  const ends = 'source_label' in label && {
    outV: showVertexId(row.source ?? ''),
    outVLabel: label.source_label,
    inV: showVertexId(row.target ?? ''),
    inVLabel: label.target_label,
  };
  return {
    id: showId(kind, row.id),
    label: label.name,
    type: kind,
    ...ends,
    properties: readJson(row.properties),
  };
}

export function noSuchElement(kind: ElementKind, id: string): ApiError {
  return new ApiError(
    'notFound',
    kind === 'vertex' ? `Vertex '${id.slice(1)}' does not exist` : `Edge '${id}' does not exist`,
  );
}

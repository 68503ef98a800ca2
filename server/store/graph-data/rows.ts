export type ElementKind = 'vertex' | 'edge';

export const TABLES = { vertex: 'data_vertices', edge: 'data_edges' } as const;

/** A vertex or an edge. Its properties travel as JSON text, since the driver would round longs. */
export interface ElementRow {
  id: string;
  label: number;
  properties: string;
  /** The ends of an edge. */
  source?: string;
  target?: string;
}

export type Identity = Pick<ElementRow, 'id' | 'label'>;

/** The columns of an `ElementRow`, but for its properties. */
export const COLUMNS = { vertex: 'id, label', edge: 'id, label, source, target' } as const;

/**
 * The planner takes every graph for a small one, and would sort all of it for a limit that it could see.
 * For one that it cannot see, it reads an index in order and stops.
 */
export function firstById(limit: string | number): string {
  return `ORDER BY id LIMIT (SELECT ${limit}::bigint)`;
}

/** A date is stored as `yyyy-MM-dd HH:mm:ss.SSS`, in UTC. */
export function dateMs(stored: string): number {
  return Date.parse(`${stored.replace(' ', 'T')}Z`);
}

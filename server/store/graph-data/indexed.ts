/** A graph's elements as a search index sees them. */
import type { Sql } from '../database.ts';
import { kindOf } from '../index-work/rows.ts';
import type { StoredIndex } from '../index-work/rows.ts';
import { firstById, TABLES } from './rows.ts';

type Index = Pick<StoredIndex, 'graph' | 'definition'>;

const COVERED = 'graph = $1 AND ($2::int IS NULL OR label = $2)';

/**
 * One JSON list that has, for each id in turn, the list of its indexed properties, or null where the index
 * covers no such element. It stops after the one that takes it past `budget` bytes.
 */
export async function readIndexed(
  sql: Sql,
  { graph, definition }: Index,
  ids: readonly string[],
  budget: number,
): Promise<string> {
  const values = definition.properties.map((_, place) => `properties -> $${place + 5}::text`);
  const [row] = await sql.query<{ json: string | null }>(
    `SELECT string_agg(coalesce(json, 'null'), ',' ORDER BY place) AS json FROM (
       SELECT place, json, sum(octet_length(json)) OVER (ORDER BY place ROWS UNBOUNDED PRECEDING) AS bytes
       FROM (SELECT place, (SELECT CASE WHEN $2::int IS NULL OR label = $2
                                        THEN jsonb_build_array(${values.join(', ')})::text END
                            FROM ${TABLES[kindOf(definition)]} WHERE graph = $1 AND id = given.id) AS json
             FROM unnest($3::text[]) WITH ORDINALITY given(id, place) OFFSET 0) found) sized
     WHERE coalesce(bytes, 0) - coalesce(octet_length(json), 0) < $4`,
    [graph, definition.labelId ?? null, ids, budget, ...definition.properties],
  );
  return `[${row?.json ?? ''}]`;
}

export async function scanIndexed(
  sql: Sql,
  { graph, definition }: Index,
  { after = '', limit }: { after?: string; limit: number },
): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    `SELECT id FROM ${TABLES[kindOf(definition)]} WHERE ${COVERED} AND id > $3 ${firstById('$4')}`,
    [graph, definition.labelId ?? null, after, limit],
  );
  return rows.map((row) => row.id);
}

/** Counts up to `limit`, so that the statement ends in time on a graph of any size. */
export async function countIndexed(
  sql: Sql,
  { graph, definition }: Index,
  limit: number,
): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    `SELECT count(*)::int FROM (SELECT FROM ${TABLES[kindOf(definition)]} WHERE ${COVERED} LIMIT $3) counted`,
    [graph, definition.labelId ?? null, limit],
  );
  return row?.count ?? 0;
}

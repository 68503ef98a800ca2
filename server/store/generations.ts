import type { Event } from '../contract/event.ts';
import type { GenerationRow } from '../contract/routes/schemas.ts';
import type { GraphSchema } from '../contract/schema/schema.ts';
import type { Sql } from './database.ts';
import { plain } from './plain.ts';

const COLUMNS = 'generation, at, actor, replica';

/**
 * The parts of a commit's statement that keep each schema, for as long as its graph exists. `parameter` adds a
 * value to the statement, and gives its number.
 */
export function generationWrites(events: Event[], parameter: (value: unknown) => number): string[] {
  const gone = events.flatMap((event) =>
    event.kind === 'graph' && event.deleted ? event.value.uid : [],
  );
  const rows = new Map<string, object>();
  for (const [place, event] of events.entries()) {
    if (event.kind !== 'graph' || !/^graph\.(published|schemaChanged)$/.test(event.type)) continue;
    const { uid: graph, generation, schema, changedBy: actor } = event.value;
    // The binding that proved it comes next.
    const proof = events[place + 1];
    const replica = proof?.kind === 'binding' && proof.graph === graph ? proof.replica : null;
    const row = { graph, generation, at: event.at, actor, replica, schema };
    if (schema && !gone.includes(graph)) rows.set(`${graph} ${generation}`, row);
  }
  const writes: string[] = [];
  if (rows.size)
    writes.push(`, kept AS (INSERT INTO generations (graph, schema, ${COLUMNS}) SELECT graph, schema, ${COLUMNS}
      FROM json_populate_recordset(NULL::generations, $${parameter(JSON.stringify([...rows.values()]))})
      WHERE EXISTS (SELECT FROM moved) ON CONFLICT (graph, generation) DO UPDATE SET schema = excluded.schema)`);
  if (gone.length)
    writes.push(`, forgotten AS (DELETE FROM generations
      WHERE graph = ANY($${parameter(gone)}::uuid[]) AND EXISTS (SELECT FROM moved))`);
  return writes;
}

/** Newest first. */
export async function listGenerations(
  sql: Sql,
  graph: string,
  before: number | undefined,
  limit: number,
): Promise<GenerationRow[]> {
  const rows = await sql.query<object>(
    `SELECT ${COLUMNS} FROM generations WHERE graph = $1 AND ($2::bigint IS NULL OR generation < $2)
     ORDER BY generation DESC LIMIT $3`,
    [graph, before ?? null, limit],
  );
  return rows.map((row) => plain(row));
}

export async function readGeneration(
  sql: Sql,
  graph: string,
  generation: number,
): Promise<(GenerationRow & { schema: GraphSchema }) | undefined> {
  const [row] = await sql.query<object>(
    `SELECT ${COLUMNS}, schema FROM generations WHERE graph = $1 AND generation = $2`,
    [graph, generation],
  );
  return row && plain(row);
}

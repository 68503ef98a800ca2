/** The rows of indexes that an engine owns. They follow the engine, and nothing here makes or removes an index. */
import { asMessage } from '../../contract/names.ts';
import type { IndexMode } from '../../contract/schema/spec.ts';
import type { Sql } from '../database.ts';
import type { EngineDefinition, EngineIndex } from './rows.ts';
import { INDEX_COLUMNS, MAY_WRITE } from './sql.ts';
import { scheduleRepair } from './verifies.ts';

export interface FoundIndex {
  definition: EngineDefinition;
  refusal?: string | null;
  /** The graph's elements are to be queued, if the row is new or has gained a property. */
  fill?: boolean;
}

export interface IndexedGraph {
  cluster: string;
  uid: string;
  /** The one that it had before the engine was asked. What was found before a later one is not kept. */
  generation: number;
  /** The mode that its new rows start in. */
  mode: IndexMode;
}

/**
 * Makes these the indexes of a graph. An id follows from the graph and the index's names, so that indexers
 * agree on it, and a row keeps its work and its settings while its keys change. A created graph's
 * indexes are named from its uid, and so are exclusive. A refusal ends an operator's word that another is.
 */
export async function defineEngineIndexes(
  sql: Sql,
  { cluster, uid, generation, mode }: IndexedGraph,
  found: readonly FoundIndex[],
): Promise<void> {
  const given = found.map(({ definition, refusal, fill }) => ({
    definition,
    refusal: refusal ? asMessage(refusal) : null,
    phase: fill ? 'filling' : 'ready',
  }));
  const refill = `excluded.phase = 'filling' AND (i."droppedAt" IS NOT NULL
    OR NOT i.definition -> 'properties' @> (excluded.definition -> 'properties'))`;
  await sql.query(
    `WITH current AS (
       SELECT WHERE NOT EXISTS (SELECT FROM graphs WHERE uid = $2 AND (generation > $3 OR phase <> 'published'))),
     given AS (
       SELECT given.*, overlay(overlay(
                encode(substr(sha256(convert_to($2::uuid || (definition -> 'engine')::text, 'UTF8')), 1, 16), 'hex')
                PLACING '8' FROM 13) PLACING '8' FROM 17)::uuid AS id
       FROM current, jsonb_to_recordset($5) AS given(definition jsonb, refusal text, phase text)),
     dropped AS (
       UPDATE search_indexes SET "droppedAt" = now()
       WHERE graph = $2 AND backend = 'engine' AND "droppedAt" IS NULL AND id NOT IN (SELECT id FROM given)
         AND EXISTS (SELECT FROM current))
     INSERT INTO search_indexes AS i (id, cluster, graph, name, definition, backend, mode, phase, refusal, "refusedAt",
                                      exclusive)
     SELECT id, $1, $2, definition -> 'engine' ->> 'store', definition, 'engine', $4, phase, refusal,
            CASE WHEN refusal IS NOT NULL THEN now() END,
            EXISTS (SELECT FROM graphs WHERE uid = $2 AND origin = 'created')
     FROM given ORDER BY id
     ON CONFLICT (id) DO UPDATE
     SET definition = excluded.definition, refusal = excluded.refusal, "droppedAt" = NULL, "purgedAt" = NULL,
         "refusedAt" = CASE WHEN excluded.refusal IS NOT NULL THEN coalesce(i."refusedAt", now()) END,
         exclusive = excluded.exclusive OR (i.exclusive AND excluded.refusal IS NULL),
         build = i.build + (${refill})::int,
         phase = CASE WHEN ${refill} THEN 'filling' ELSE i.phase END,
         "fillAfter" = CASE WHEN NOT (${refill}) THEN i."fillAfter" END,
         "fillTotal" = CASE WHEN NOT (${refill}) THEN i."fillTotal" END,
         "fillScanned" = CASE WHEN ${refill} THEN 0 ELSE i."fillScanned" END
     WHERE (i.definition, i.refusal, i."droppedAt") IS DISTINCT FROM (excluded.definition, excluded.refusal, NULL)`,
    [cluster, uid, generation, mode, JSON.stringify(given)],
  );
}

/** Has an index that was replaced filled from the start, and then repaired, as a restored one may have orphans. */
export async function refill(sql: Sql, id: string): Promise<void> {
  await sql.query(
    `UPDATE search_indexes i
     SET build = build + 1, phase = 'filling', "fillAfter" = NULL, "fillScanned" = 0, "fillTotal" = NULL
     WHERE id = $1 AND ${MAY_WRITE}`,
    [id],
  );
  await scheduleRepair(sql, [id]);
}

/** A cluster's, or those of one of its graphs. */
export function readEngineIndexes(
  sql: Sql,
  cluster: string,
  graph?: string,
): Promise<EngineIndex[]> {
  return sql.query(
    `SELECT ${INDEX_COLUMNS} FROM search_indexes i
     WHERE cluster = $1 AND backend = 'engine' AND "droppedAt" IS NULL AND ($2::uuid IS NULL OR graph = $2)
     ORDER BY graph, name`,
    [cluster, graph ?? null],
  );
}

/** The rows of other graphs for one index in OpenSearch. Another cluster may have another OpenSearch. */
export function readNamesakes(
  sql: Sql,
  graph: Pick<IndexedGraph, 'cluster' | 'uid'>,
  index: string,
  uuid: string | undefined,
): Promise<EngineIndex[]> {
  return sql.query(
    `SELECT ${INDEX_COLUMNS} FROM search_indexes i
     WHERE definition -> 'engine' ->> 'index' = $3 AND graph <> $2 AND "droppedAt" IS NULL
       AND (cluster = $1 OR definition ->> 'uuid' = $4)
       AND EXISTS (SELECT FROM graphs WHERE uid = i.graph)
     ORDER BY id`,
    [graph.cluster, graph.uid, index, uuid ?? null],
  );
}

/** No claim begins after it has returned. An earlier refusal keeps its words. */
export async function refuseIndex(sql: Sql, id: string, refusal: string): Promise<void> {
  await sql.query(
    `UPDATE search_indexes SET refusal = $2, "refusedAt" = now(), exclusive = false
     WHERE id = $1 AND refusal IS NULL`,
    [id, asMessage(refusal)],
  );
}

/** A graph that is `deleting` keeps its rows, with their work and their claim to the index: the drop may be refused. */
export async function dropIndexesOfGoneGraphs(sql: Sql, cluster: string): Promise<void> {
  await sql.query(
    `UPDATE search_indexes i SET "droppedAt" = now()
     WHERE cluster = $1 AND backend = 'engine' AND "droppedAt" IS NULL
       AND NOT EXISTS (SELECT FROM graphs WHERE uid = i.graph AND phase IN ('published', 'deleting'))`,
    [cluster],
  );
}

/** What the coordinators have recorded of graphs, for a part that must work without them. */
import type { Graph } from '../contract/graph.ts';
import type { Sql } from './database.ts';

export interface PublishedGraph extends Pick<
  Graph,
  'uid' | 'cluster' | 'name' | 'origin' | 'generation' | 'spec'
> {
  /** Its schema is being changed. */
  busy: boolean;
  /** Its cluster may only be looked at. */
  observed: boolean;
}

/** SQL for whether a cluster may only be looked at. `cluster` is a parameter or a qualified column. */
export function isObserved(cluster: string): string {
  return `EXISTS (SELECT FROM clusters WHERE name = ${cluster} AND (settings -> 'observe')::boolean)`;
}

/** All of a cluster's, or those among `uids`. */
export function publishedGraphs(
  sql: Sql,
  cluster: string,
  uids?: readonly string[],
): Promise<PublishedGraph[]> {
  return sql.query(
    `SELECT uid, cluster, name, origin, generation, spec::jsonb - 'schema' AS spec, uid IN (
       SELECT graph FROM operations WHERE attempt > 0 AND kind <> 'index' AND status->>'outcome' IS NULL) AS busy,
            ${isObserved('$1')} AS observed
     FROM graphs WHERE cluster = $1 AND phase = 'published' AND ($2::uuid[] IS NULL OR uid = ANY($2))`,
    [cluster, uids ?? null],
  );
}

/** The latest revision, and the graphs that an event after `revision` was about. */
export async function graphsChangedSince(
  sql: Sql,
  cluster: string,
  revision: number | undefined,
): Promise<{ revision: number; uids: string[] }> {
  const [row] = await sql.query<{ revision: number; uids: string[] }>(
    `SELECT revision::float8, ARRAY(
       SELECT DISTINCT graph::text FROM events WHERE revision > $2 AND cluster = $1 AND kind = 'graph'
       UNION SELECT uid::text FROM graphs WHERE cluster = $1 AND EXISTS (
         SELECT FROM events WHERE revision > $2 AND cluster = $1 AND kind = 'cluster')) AS uids
     FROM head`,
    [cluster, revision ?? null],
  );
  return row ?? { revision: 0, uids: [] };
}

/** The search indexes that a change through the API has added to a graph, or added properties to. */
export async function searchIndexesAskedFor(sql: Sql, graph: string): Promise<string[]> {
  const rows = await sql.query<{ name: string }>(
    'SELECT jsonb_array_elements_text("searchAskedFor") AS name FROM graphs WHERE uid = $1',
    [graph],
  );
  return rows.map(({ name }) => name);
}

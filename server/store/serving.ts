/** What the coordinators have recorded of graphs and replicas, for a part that must work without them. */
import type { Graph } from '../contract/graph.ts';
import type { Sql } from './database.ts';

export interface ServingReplica {
  id: string;
  url: string;
  dnsName: string | null;
  version: string | null;
  /**
   * 0: live, and the graph is ready at its generation. 1: the same, but draining. 2: it was ready when last
   * reported. 3: live, and has yet to report the graph.
   */
  rank: number;
}

const REPLICA = 'r.id, r.url, r."dnsName", r.version';

export function liveReplicas(sql: Sql, cluster: string): Promise<ServingReplica[]> {
  return sql.query(
    `SELECT ${REPLICA}, draining::int AS rank FROM replicas r
     WHERE cluster = $1 AND presence = 'live' ORDER BY id`,
    [cluster],
  );
}

/** Those that are down too, which have the rank 2. */
export function allReplicas(sql: Sql, cluster: string): Promise<ServingReplica[]> {
  return sql.query(
    `SELECT ${REPLICA}, CASE WHEN presence = 'live' THEN draining::int ELSE 2 END AS rank
     FROM replicas r WHERE cluster = $1 ORDER BY id`,
    [cluster],
  );
}

/** The replicas that may have a published graph of this name. None is known to be stale, failed or down. */
export function servingReplicas(
  sql: Sql,
  cluster: string,
  graph: string,
): Promise<ServingReplica[]> {
  return sql.query(
    `SELECT ${REPLICA}, CASE
       WHEN b.state IS DISTINCT FROM 'READY' THEN 3
       WHEN (r.presence, b.incarnation, b.generation) = ('live', r.incarnation, g.generation) THEN r.draining::int
       ELSE 2 END AS rank
     FROM graphs g JOIN replicas r USING (cluster) LEFT JOIN bindings b ON b.graph = g.uid AND b.replica = r.id
     WHERE g.cluster = $1 AND g.space = 'DEFAULT' AND g.name = $2 AND g.phase = 'published' AND r.presence <> 'down'
       AND (b.state = 'READY' OR (r.presence = 'live' AND coalesce(b.state, 'LOADING') = 'LOADING'))
     ORDER BY rank, r.id`,
    [cluster, graph],
  );
}

export interface PublishedGraph extends Pick<
  Graph,
  'uid' | 'cluster' | 'name' | 'origin' | 'generation' | 'spec'
> {
  /** Its schema is being changed. */
  busy: boolean;
}

/** All of a cluster's, or those among `uids`. */
export function publishedGraphs(
  sql: Sql,
  cluster: string,
  uids?: readonly string[],
): Promise<PublishedGraph[]> {
  return sql.query(
    `SELECT uid, cluster, name, origin, generation, coalesce(json_typeof(work) = 'object', false) AS busy,
            spec::jsonb - 'schema' AS spec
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
       SELECT DISTINCT graph::text FROM events WHERE revision > $2 AND cluster = $1 AND kind = 'graph') AS uids
     FROM head`,
    [cluster, revision ?? null],
  );
  return row ?? { revision: 0, uids: [] };
}

/** The search indexes that a change through the API has added to a graph, or added properties to. */
export async function searchIndexesAskedFor(sql: Sql, graph: string): Promise<string[]> {
  const rows = await sql.query<{ name: string }>(
    `SELECT DISTINCT asked.key AS name
     FROM events, jsonb_each(coalesce(events.value::jsonb #> '{work,schema,search}', '{}')) asked
     WHERE graph = $1 AND type = 'graph.schemaChanging'
       AND asked.value IS DISTINCT FROM events.value::jsonb #> ARRAY['schema', 'search', asked.key]`,
    [graph],
  );
  return rows.map(({ name }) => name);
}

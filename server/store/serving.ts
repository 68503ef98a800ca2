/** What the coordinators have recorded of replicas, for a part that must work without them. */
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

import { graphPath } from '../../contract/names.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import type { Sql } from '../../store/database.ts';
import { graphsBehindLog, openWork, shieldedGraphs } from '../../store/index-work/leaving.ts';

export interface Obstacles {
  /** Only an operator can clear these. */
  lasting: string[];
  passing: string[];
}

/** Why the indexes would not equal their graphs, or the servers not work, once Graphwarden has stopped. */
export async function indexObstacles(
  sql: Sql,
  state: ClusterState,
  { askedAt, leaveDeadLetters }: { askedAt: string; leaveDeadLetters: boolean },
): Promise<Obstacles> {
  const cluster = state.cluster?.name ?? '';
  const [lasting, passing]: [string[], string[]] = [[], []];
  for (const { graph: uid, shielded } of await shieldedGraphs(sql, cluster)) {
    const graph = state.graphs.get(uid);
    const servers = shielded.filter((id) => state.replicas.has(id));
    if (graph && servers.length > 0)
      lasting.push(
        `${graphPath(graph)} still uses the shield on ${servers.join(', ')}: point its index.[X].hostname at the search engine again.`,
      );
  }
  // Before the queue is looked at: the follower moves in the statement that queues what it has read.
  for (const uid of await graphsBehindLog(sql, cluster, askedAt)) {
    const graph = state.graphs.get(uid);
    if (graph)
      passing.push(
        `The log of ${graphPath(graph)} has not been read to its end, or has a failed commit or a schema change from the last few minutes. It needs a running indexer.`,
      );
  }
  for (const { graph: uid, name, mode, ...work } of await openWork(sql, cluster)) {
    const graph = state.graphs.get(uid);
    if (!graph) continue;
    const index = `The index "${name}" of ${graphPath(graph)}`;
    if (mode === 'deferred') lasting.push(`${index} is deferred: set its mode to direct.`);
    if (work.deadLetters > 0 && !leaveDeadLetters)
      lasting.push(
        `${index} has dead letters (${work.deadLetters}): retry them, or detach with --leave-dead-letters.`,
      );
    if (work.backlog > 0) passing.push(`${index} has a backlog of ${work.backlog}.`);
    if (work.queueing) passing.push(`${index} is being filled or repaired.`);
    if (work.parked > 0)
      passing.push(`${index} has documents to check again within minutes (${work.parked}).`);
  }
  return { lasting, passing };
}

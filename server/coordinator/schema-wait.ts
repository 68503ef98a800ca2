import type { Graph } from '../contract/graph.ts';
import type { GraphName } from '../contract/names.ts';
import { ProblemError } from '../contract/problem.ts';
import type { ClusterState } from '../contract/state.ts';
import type { GraphView } from '../contract/views.ts';
import type { GraphWait } from './graph-wait.ts';
import { requireGraph } from './rules/lookup.ts';
import { beginSchemaChange } from './rules/schema.ts';
import type { SchemaChange } from './rules/schema.ts';

/** How long an answer waits for replicas that are catching up, though gateways route around them. */
const PATIENCE_MS = 5000;

export interface Spread {
  /** No client of a gateway can meet the old schema. */
  safe: boolean;
  /** A live replica is still catching up, and has not failed to. */
  catchingUp: boolean;
}

/** How far `generation` has spread. `acknowledged` says whether a gateway routes on it. */
export function spreadOf(
  state: ClusterState,
  graph: Graph,
  generation: number,
  acknowledged: (gateway: string) => boolean,
): Spread {
  const behind = state.replicaList().flatMap((replica) => {
    const binding = state.bindingsOf(graph).get(replica.id);
    const reached = binding !== undefined && binding.generation >= generation;
    if (replica.presence === 'declared' || (reached && binding.state === 'READY')) return [];
    return [
      {
        replica,
        gaveUp:
          binding !== undefined && binding.attempts > 0 && (reached || binding.state === 'FAILED'),
      },
    ];
  });
  // A lost gateway may be serving from its saved table, and a replica without its agent may be answering.
  const mayServeOld = behind.some(({ replica }) => !replica.capabilities?.coherentSchema);
  return {
    safe: !mayServeOld || [...state.gateways.keys()].every(acknowledged),
    catchingUp: behind.some(({ replica, gaveUp }) => replica.presence === 'live' && !gaveUp),
  };
}

/** Waits for the graph's earlier changes and a fresh replica, and then begins this one. */
export async function queueSchemaChange(
  wait: GraphWait,
  name: GraphName & { cluster: string },
  change: SchemaChange,
): Promise<Graph> {
  const { ledger, actor, signal } = wait.call;
  const graph = requireGraph(await ledger.read(name.cluster), name);
  const begin = (): Promise<Graph | undefined> =>
    ledger.decide(name.cluster, actor, (draft) =>
      signal.aborted ? undefined : beginSchemaChange(draft, name, change),
    );
  return wait
    .until(graph, 'has not been changed, as it had no fresh replica free', begin)
    .catch((error: unknown) => {
      // A 504 would say that the change may yet be applied.
      const late = error instanceof ProblemError && error.problem.code === 'timeout';
      throw late ? wait.problem('unavailable', graph, error.message) : error;
    });
}

/** Waits until the schema change `workId` has ended, and no replica that is routed to serves the old schema. */
export async function untilSchemaSpread(
  wait: GraphWait,
  graph: Graph,
  workId: string,
): Promise<GraphView> {
  const { leases, ledger } = wait.call;
  await wait.until(graph, 'has a schema change that has not ended', () =>
    wait.latest(graph).work?.id === workId ? undefined : true,
  );
  const ending = wait.events.find(
    (event) =>
      event.graph === graph.uid &&
      event.revision > (graph.work?.revision ?? 0) &&
      event.value.work?.id !== workId,
  );
  const { generation } = wait.latest(graph);
  const raisedAt = wait.events.findLast(({ type }) => type === 'graph.schemaChanged')?.revision;
  const acknowledged = (id: string): boolean =>
    (leases.of({ cluster: graph.cluster, role: 'gateway', id })?.revision ?? 0) >=
    (raisedAt ?? ledger.position.revision);

  const began = performance.now();
  const spread = (): true | undefined => {
    const latest = wait.state.graphs.get(graph.uid);
    if (latest?.phase !== 'published')
      throw wait.problem('conflict', graph, `${wait.path} was dropped.`);
    if (ending && generation === graph.generation) return true;
    const { safe, catchingUp } = spreadOf(wait.state, latest, generation, acknowledged);
    return safe && (!catchingUp || wait.pressed(began, PATIENCE_MS)) ? true : undefined;
  };
  await wait.until(graph, 'has the change applied, but not everywhere', spread, { onLeases: true });
  if (ending?.type === 'graph.schemaRefused')
    throw wait.problem('engine-refused', graph, ending.message);
  return wait.view(graph);
}

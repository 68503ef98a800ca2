import type { Graph } from '../../contract/graph.ts';
import { timing } from '../../contract/limits.ts';
import type { Operation, Result } from '../../contract/operation.ts';
import type { Replica } from '../../contract/replica.ts';
import { gatewaysBehind, isLost } from './liveness.ts';
import type { Facts } from './liveness.ts';

/** The live replicas that have yet to let go of a deleted graph. A lost one lets go when it returns. */
export function holdersOf(facts: Facts, graph: Graph): string[] {
  return graph.unreleased.filter((id) => !isLost(facts, 'replica', id));
}

/** The replicas that have not proven a graph's current schema. */
function replicasBehind({ state }: Facts, graph: Graph): { replica: Replica; failed: boolean }[] {
  return state.replicaList().flatMap((replica) => {
    const binding = state.bindingsOf(graph).get(replica.id);
    const reached = binding !== undefined && binding.generation >= graph.generation;
    if (replica.presence === 'declared' || (reached && binding.state === 'READY')) return [];
    const failed = !!binding?.attempts && (reached || binding.state === 'FAILED');
    return [{ replica, failed }];
  });
}

/**
 * Why a client might still meet a graph's schema from before a change that was applied at `since`. A replica
 * that is behind may be answering, with or without its agent, so every gateway must know to avoid it. One
 * that has lost its lease cannot say so, but has heard it from the agents once `timing.spreadMs` have passed.
 * With `patient`, it also waits that long for replicas that are catching up, so that they all serve again.
 */
export function unspread(
  facts: Facts,
  graph: Graph,
  since: string,
  patient = true,
): string | undefined {
  const behind = replicasBehind(facts, graph);
  const early = facts.age(since) < timing.spreadMs;
  const names = behind.map(({ replica }) => replica.id).join(', ');
  if (behind.some(({ replica }) => !replica.capabilities?.coherentSchema)) {
    const unaware = gatewaysBehind(facts, graph.generationRevision).filter(
      (id) => early || !isLost(facts, 'gateway', id),
    );
    if (unaware.length)
      return `it has yet to reach ${names}, and not every gateway knows that (${unaware.join(', ')})`;
  }
  const catchingUp = behind.some(
    ({ replica, failed }) => !failed && !isLost(facts, 'replica', replica.id),
  );
  return patient && early && catchingUp && graph.phase === 'published'
    ? `it has yet to reach ${names}`
    : undefined;
}

/** Whether the outcome of a confirming operation holds everywhere. */
export function isConfirmed(facts: Facts, operation: Operation, { outcome }: Result): boolean {
  const graph = facts.state.graphs.get(operation.graph);
  if (!graph || operation.index) return true;
  if (operation.kind === 'schema')
    return !operation.begun || !unspread(facts, graph, operation.since);
  if (operation.kind === 'create') return outcome === 'done' && graph.wasReady;
  return outcome !== 'done' || !holdersOf(facts, graph).length;
}

import { z } from 'zod';
import { generation } from '../graph.ts';
import type { Binding, Graph } from '../graph.ts';
import { memberId, message, timestamp } from '../names.ts';
import { isMissed } from '../replica.ts';
import type { Replica } from '../replica.ts';

export const graphState = z.enum([
  /** The name is reserved, and storage and schema are being prepared. */
  'PENDING',
  /** It is ready on some replicas. */
  'CREATING',
  /** It is ready on every live replica, and on at least one. */
  'READY',
  /** It is being rolled back, has vanished from the engine, or a live replica cannot bind it. Ready replicas still serve it. */
  'FAILED',
  /** A replica is stale or loading again, or is lost with no plan. */
  'DEGRADED',
  /** It is no longer routed, and its storage is being deleted. */
  'DROPPING',
]);
export type GraphState = z.infer<typeof graphState>;

export const bindingState = z.enum([
  /** It has not been proven since the server or its agent started. */
  'LOADING',
  /** A real query has succeeded there, on the current schema. */
  'READY',
  /** Its schema is old. It is routed around, refreshed, and proven again. */
  'STALE',
  /** The engine has refused it. It is tried again, at intervals of up to 15 s. */
  'FAILED',
  /** The replica has no agent. */
  'UNKNOWN',
  /** The replica is lost. */
  'LOST',
]);
export type BindingState = z.infer<typeof bindingState>;

export const bindingStatus = z.object({
  id: memberId,
  state: bindingState,
  error: message.nullable(),
  counted: z.boolean().describe('False for a replica that is draining, lost or has no agent.'),
  generation: generation.nullable(),
  attempts: z.int(),
  nextTryAt: timestamp.nullable(),
  since: timestamp,
});
export type BindingStatus = z.infer<typeof bindingStatus>;

export const graphStatus = z
  .object({
    state: graphState,
    ready: z.int(),
    total: z.int().describe('The replicas that report, hold a lease and are not draining.'),
    unknown: z.int(),
    error: message.nullable(),
    replicas: z.array(bindingStatus),
  })
  .meta({ id: 'Status' });
export type GraphStatus = z.infer<typeof graphStatus>;

export function statusOfBinding(graph: Graph, replica: Replica, binding?: Binding): BindingStatus {
  const unreported = (state: BindingState, since: string): BindingStatus => ({
    id: replica.id,
    state,
    error: replica.error,
    counted: replica.presence === 'live' && !replica.draining,
    generation: null,
    attempts: 0,
    nextTryAt: null,
    since,
  });
  if (replica.presence === 'declared') return unreported('UNKNOWN', replica.since);
  if (replica.presence !== 'live') return unreported('LOST', replica.since);
  if (!binding || binding.incarnation !== replica.incarnation) {
    const published = graph.publishedAt ?? graph.createdAt;
    return unreported('LOADING', published > replica.since ? published : replica.since);
  }
  const behind = binding.state === 'READY' && binding.generation !== graph.generation;
  return {
    id: replica.id,
    state: behind ? 'STALE' : binding.state,
    error: binding.error,
    counted: !replica.draining,
    // Any other report names the generation that was tried, which the replica does not hold.
    generation: binding.state === 'READY' ? binding.generation : null,
    attempts: binding.attempts,
    nextTryAt: binding.nextTryAt,
    since: binding.since,
  };
}

/** Whether that run of an agent last reported the graph READY, at its current generation. */
export function provedReady(
  graph: Graph,
  binding: Binding | undefined,
  incarnation: Replica['predecessor'],
): boolean {
  return (
    binding?.state === 'READY' &&
    binding.incarnation === incarnation &&
    binding.generation === graph.generation
  );
}

/** `bindings` are the graph's own, by replica, and `trouble` is the error of its operation. */
export function statusOfGraph(
  graph: Graph,
  replicas: readonly Replica[],
  bindings: ReadonlyMap<string, Binding>,
  trouble: string | null = null,
): GraphStatus {
  const all = replicas.map((replica) => statusOfBinding(graph, replica, bindings.get(replica.id)));
  const counted = all.filter((binding) => binding.counted);
  const ready = counted.filter((binding) => binding.state === 'READY').length;
  const failed = counted.find((binding) => binding.state === 'FAILED');

  const state = ((): GraphState => {
    if (graph.phase === 'preparing') return 'PENDING';
    if (graph.phase !== 'published') return graph.error === null ? 'DROPPING' : 'FAILED';
    if (failed) return 'FAILED';
    const everywhere = ready > 0 && ready === counted.length;
    if (!graph.wasReady && !everywhere) return 'CREATING';
    return everywhere && !replicas.some(isMissed) ? 'READY' : 'DEGRADED';
  })();

  return {
    state,
    ready,
    total: counted.length,
    unknown: all.filter((binding) => binding.state === 'UNKNOWN').length,
    error: graph.error ?? (failed ? `${failed.id}: ${failed.error ?? 'cannot bind'}` : trouble),
    replicas: all,
  };
}

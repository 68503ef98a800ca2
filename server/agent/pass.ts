import type { ClusterSettings } from '../contract/cluster.ts';
import type { Graph } from '../contract/graph.ts';
import type { Operation } from '../contract/operation.ts';

import { isRefusal } from '../engines/engine.ts';
import type { Admin, GraphRef, Reading } from '../engines/engine.ts';
import type { Membership } from './session.ts';

/** One pass over one graph: the state that it began with, and the means to act. */
export interface Pass extends Membership {
  graph: Graph &
    Pick<GraphRef, 'ordinal' | 'hasIndexWork'> & {
      settings: ClusterSettings;
      operation: Operation | undefined;
    };
  admin: Admin;
  signal: AbortSignal;
}

/** Has the server read the graph's schema from storage again. */
export function refreshSchema({ graph, admin, signal }: Pass): Promise<boolean> {
  const { schema, fingerprint, settings } = graph;
  const expected = schema && fingerprint !== null ? { schema, fingerprint } : null;
  return admin.refresh(graph, { expected, mayWrite: !settings.observe }, signal);
}

/**
 * A server has often bound an older graph by itself, so it is asked to only when a proof shows the need. A graph that
 * we have just created is bound without that first proof, which would seldom succeed.
 */
export async function bindAndProve(
  { graph, admin, signal }: Pass,
  isNew: boolean,
): Promise<Reading> {
  if (graph.settings.observe) return admin.prove(graph, signal);
  if (!isNew) {
    const reading = await unlessRefused(admin.prove(graph, signal));
    if (reading && !reading.pending?.length) return reading;
  }
  return (await admin.bind(graph, signal)) ?? admin.prove(graph, signal);
}

export function unlessRefused<T>(call: Promise<T>): Promise<T | null> {
  return call.catch((error: unknown) => {
    if (isRefusal(error)) return null;
    throw error;
  });
}

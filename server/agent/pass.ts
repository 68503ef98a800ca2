import type { ClusterSettings } from '../contract/cluster.ts';
import type { Graph } from '../contract/graph.ts';
import type { Operation } from '../contract/operation.ts';
import type { Proof } from '../contract/routes/agents.ts';
import { isRefusal } from '../engines/engine.ts';
import type { Admin } from '../engines/engine.ts';
import type { Membership } from './session.ts';

/** One pass over one graph: the state that it began with, and the means to act. */
export interface Pass extends Membership {
  graph: Graph & { work: Operation | undefined };
  settings: ClusterSettings;
  admin: Admin;
  signal: AbortSignal;
}

/** Has the server read the graph's schema from storage again, with a marker where the settings allow one. */
export function refreshSchema({ graph, settings, admin, signal }: Pass): Promise<boolean> {
  const allowed =
    settings.markers === 'all' || (settings.markers === 'created' && graph.origin === 'created');
  return admin.refresh(
    graph,
    { expected: graph.schema, mayWrite: allowed && !settings.observe },
    signal,
  );
}

/** A server has often bound the graph by itself, so it is asked to only when the proof is refused. */
export async function bindAndProve({ graph, admin, settings, signal }: Pass): Promise<Proof> {
  try {
    return await admin.prove(graph, signal);
  } catch (error) {
    if (!isRefusal(error) || settings.observe) throw error;
  }
  return (await admin.bind(graph, signal)) ?? admin.prove(graph, signal);
}

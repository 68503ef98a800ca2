import type { ClusterSettings } from '../contract/cluster.ts';
import type { Graph } from '../contract/graph.ts';
import type { Operation } from '../contract/operation.ts';
import type { Proof } from '../contract/routes/agents.ts';
import { isRefusal } from '../engines/engine.ts';
import type { Admin } from '../engines/engine.ts';
import { engineNamed } from '../engines/list.ts';
import type { Membership } from './session.ts';

/** One pass over one graph: the state that it began with, and the means to act. */
export interface Pass extends Membership {
  graph: Graph & { operation: Operation | undefined };
  engine: string;
  settings: ClusterSettings;
  admin: Admin;
  signal: AbortSignal;
}

/** Has the server read the graph's schema from storage again. */
export function refreshSchema({ graph, engine, settings, admin, signal }: Pass): Promise<boolean> {
  const mayWrite = !settings.observe && !engineNamed(engine)?.whyNoWrite?.(settings, graph);
  return admin.refresh(graph, { expected: graph.schema, mayWrite }, signal);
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

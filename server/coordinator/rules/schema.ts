import type { Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { badInput, ProblemError } from '../../contract/problem.ts';
import type { Proof } from '../../contract/routes/agents.ts';
import { mergeSchema } from '../../contract/schema-merge.ts';
import type { SchemaPatch } from '../../contract/schema.ts';
import type { Draft } from '../draft.ts';
import { viewOfGraph } from '../views.ts';
import { freshProvisioner, newWork, requireProvisioner } from './assignment.ts';
import type { Taker } from './assignment.ts';
import { raiseGeneration } from './bindings.ts';
import type { Reporter } from './bindings.ts';
import { requireGraph, requireManaged } from './lookup.ts';

/** A patch for an agent to apply, or the turn for a gateway to pass on its caller's own call. */
export type SchemaChange = { patch: SchemaPatch; basedOn: number | undefined } | Taker;

/** Undefined while it must wait: for the change before it, or for a replica that is known fresh. */
export function beginSchemaChange(
  draft: Draft,
  name: GraphName,
  change: SchemaChange,
): Graph | undefined {
  requireManaged(draft);
  const graph = requireGraph(draft.state, name);
  const path = graphPath(graph);
  if (graph.phase === 'deleting' || graph.phase === 'releasing') {
    throw new ProblemError('conflict', `The graph ${path} is being dropped.`);
  }
  requireProvisioner(draft);
  const replica = graph.work ? undefined : freshProvisioner(draft, graph);
  if (!replica) return undefined;

  const work = newWork(draft, 'schema', replica, 'gateway' in change ? change : undefined);
  if ('patch' in change) {
    if (change.basedOn !== undefined && change.basedOn !== graph.generation) {
      const detail = `The schema of ${path} is at generation ${graph.generation}, not ${change.basedOn}. Read it again.`;
      throw new ProblemError('generation-changed', detail, {
        graph: viewOfGraph(draft.state, graph, draft.nextRevision - 1),
      });
    }
    const { schema, errors } = mergeSchema(graph.schema ?? {}, change.patch);
    if (errors.length) throw badInput(errors);
    work.schema = schema;
  } else if (replica.capabilities?.coherentSchema) work.startedAt = draft.at;
  return draft.put(
    'graph.schemaChanging',
    'graph',
    { ...graph, work },
    `The schema of ${path} is being changed on ${replica.id}.`,
  );
}

/** A refused change may have been applied in part, so its proof counts as well. */
export function endSchemaChange(
  draft: Draft,
  graph: Graph,
  result: { proof: Proof; reporter: Reporter } | null,
  error: string | null,
): void {
  const idle = { ...graph, work: null };
  const path = graphPath(graph);
  const changed = result !== null && result.proof.fingerprint !== graph.fingerprint;
  if (error !== null)
    draft.put(
      'graph.schemaRefused',
      'graph',
      idle,
      `The schema change of ${path} was refused: ${error}`,
    );
  if (changed) raiseGeneration(draft, idle, result.proof, result.reporter);
  else if (error === null)
    draft.put('graph.schemaUnchanged', 'graph', idle, `The schema of ${path} is as it was.`);
}

import { isDeepStrictEqual } from 'node:util';
import type { Binding, Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import type { Runner } from '../../contract/operation.ts';
import type { Proof, Report } from '../../contract/routes/agents.ts';
import type { Draft } from '../draft.ts';

const WORDS: Record<Binding['state'], string> = {
  LOADING: 'is loading',
  READY: 'is ready',
  STALE: 'has a stale schema',
  FAILED: 'cannot be bound',
};

function putBinding(
  draft: Draft,
  graph: Graph,
  report: Omit<Binding, 'cluster' | 'since'>,
  done: string[] = [],
): void {
  const was = draft.state.bindingsOf(graph).get(report.replica);
  const continues = was?.state === report.state && was.incarnation === report.incarnation;
  const binding = { ...report, cluster: draft.name, since: continues ? was.since : draft.at };
  if (isDeepStrictEqual(binding, was) && done.length === 0) return;
  const generation =
    binding.state === 'READY' && binding.generation > 1
      ? ` at generation ${binding.generation}`
      : '';
  const ending = binding.error === null ? '.' : `: ${binding.error}`;
  const changes =
    done.length > 0 ? ` Its agent had to ${new Intl.ListFormat('en').format(done)}.` : '';
  const message = `${graphPath(graph)} ${WORDS[binding.state]} on ${binding.replica}${generation}${ending}${changes}`;
  const again = continues && binding.attempts > 1 && binding.error === was.error;
  draft.put(again ? 'binding.retried' : 'binding.reported', 'binding', binding, message);
}

/** What a report says besides its proof. An operation's proof says none of it. */
type Seen = Pick<Report, 'pinned' | 'done'>;

/** Records that a replica has proven the graph's current schema. */
function putProven(draft: Draft, graph: Graph, reporter: Runner, seen?: Seen): void {
  const { uid, generation, fingerprint } = graph;
  const pinned = (seen ?? draft.state.bindingsOf(graph).get(reporter.replica))?.pinned ?? null;
  const healthy = { schema: null, error: null, attempts: 0, nextTryAt: null };
  putBinding(
    draft,
    graph,
    { graph: uid, ...reporter, state: 'READY', generation, fingerprint, pinned, ...healthy },
    seen?.done,
  );
}

/** Makes `proof` the graph's schema. A graph's first proof is no change. */
export function raiseGeneration(
  draft: Draft,
  graph: Graph,
  proof: Proof,
  reporter: Runner,
  seen?: Seen,
): void {
  const first = graph.fingerprint === null;
  const generation = graph.generation + (first ? 0 : 1);
  const message = first
    ? `The schema of ${graphPath(graph)} was read on ${reporter.replica}.`
    : `The schema of ${graphPath(graph)} changed to generation ${generation}, as seen on ${reporter.replica}.`;
  putProven(
    draft,
    draft.put(
      'graph.schemaChanged',
      'graph',
      { ...graph, ...proof, generation, generationRevision: draft.nextRevision },
      message,
    ),
    reporter,
    seen,
  );
}

export function reportBinding(
  draft: Draft,
  reporter: Runner,
  { authoritative, done, ...report }: Report,
): void {
  const graph = draft.state.graphs.get(report.graph);
  if (!graph?.publishedAt || graph.phase === 'releasing') return;
  const { schema, pinned } = report;
  const proven = report.state === 'READY' || report.state === 'STALE';
  const fingerprint = proven ? report.fingerprint : null;
  const current = report.generation === graph.generation;
  const differs = current && fingerprint !== null && fingerprint !== graph.fingerprint;

  // While a change is under way, its own result says what the schema is.
  const changing = draft.state.underWayOn(graph.uid);
  if (differs && schema && !changing && (authoritative || graph.fingerprint === null)) {
    // An engine's own task may enable the index that it has filled.
    const filling = draft.state
      .operationsOn(graph.uid)
      .find(({ index }) => index?.step === 'filling');
    const found =
      graph.fingerprint === null ? graph : { ...graph, changedBy: filling?.actor ?? null };
    raiseGeneration(draft, found, { fingerprint, schema }, reporter, { pinned, done });
  } else if (current && fingerprint !== null && !differs) {
    // A newer agent can say more of the same schema.
    if (schema && !isDeepStrictEqual(schema, graph.schema)) {
      const message = `The schema of ${graphPath(graph)} was read again on ${reporter.replica}.`;
      draft.put('graph.schemaChanged', 'graph', { ...graph, schema }, message);
    }
    putProven(draft, graph, reporter, { pinned, done });
  } else if (
    report.generation >= (draft.state.bindingsOf(graph).get(reporter.replica)?.generation ?? 0)
  ) {
    const state = differs && report.state === 'READY' ? 'STALE' : report.state;
    putBinding(draft, graph, { ...report, ...reporter, state }, done);
  }
}

export function removeBinding(draft: Draft, graph: Graph, replica: string): void {
  const binding = draft.state.bindingsOf(graph).get(replica);
  if (binding)
    draft.remove(
      'binding.removed',
      'binding',
      binding,
      `${graphPath(graph)} is no longer on ${replica}.`,
    );
}

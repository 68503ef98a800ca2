import type { Graph } from '../../../contract/graph.ts';
import { graphPath } from '../../../contract/names.ts';
import { isDelete, runnerOf } from '../../../contract/operation.ts';
import type { Operation } from '../../../contract/operation.ts';
import { isMissed } from '../../../contract/replica.ts';
import type { Replica } from '../../../contract/replica.ts';
import { statusOfBinding } from '../../../contract/state/status.ts';
import type { Draft } from '../../draft.ts';
import { awaitsOperator, provisioners } from '../../operations/assign.ts';
import { holdersOf } from '../../operations/confirm.ts';
import { holdUpOf } from '../../operations/wait.ts';
import { patience, patienceWith } from '../condition.ts';
import type { Condition, Evidence, Subject } from '../condition.ts';
import { collect, gather, graphsOf, listOf } from '../crowd.ts';
import type { Onset } from '../suspects.ts';

const NO_PROVISIONER =
  'No replica that can create or delete graphs is live. Start the master and its agent.';

function about(kind: Subject['kind'], { space, name }: Graph): Subject {
  return { kind, graph: { space, name } };
}

/** A null onset is before this coordinator started. It counts as lasting, or another coordinator's alert would be ended. */
function lasts(draft: Draft, evidence: Evidence, subject: Subject, at: Onset, ms: number): boolean {
  return (
    at === null || draft.age(at) >= patienceWith(evidence, ms, subject, [{ kind: subject.kind }])
  );
}

/** Whether a lost replica's alert already says that work cannot go on, or will if it stays away. */
function provisionerIsMissed(draft: Draft): boolean {
  return (
    !provisioners(draft).length &&
    draft.state
      .replicaList()
      .some((each) => (isMissed(each) || each.planned) && each.capabilities?.provisions)
  );
}

function adviceOn(draft: Draft, operation: Operation): string {
  if (!provisioners(draft).length) return NO_PROVISIONER;
  const runner = runnerOf(operation);
  if (!runner) return `It waits, as ${holdUpOf(draft, operation)}.`;
  return `Check the engine and its storage, and the log of the agent of ${runner.replica}. It is tried again by itself.`;
}

function stuckCreate(draft: Draft, graph: Graph, subject: Subject): Condition | undefined {
  const operation = draft.state.underWayOn(graph.uid);
  const stuck = { ...subject, action: 'retryGraph', since: graph.createdAt } as const;
  if (graph.phase === 'preparing' && operation) {
    if (provisionerIsMissed(draft)) return;
    return {
      ...stuck,
      summary: `The create of ${graphPath(graph)} is stuck: its storage and schema are not prepared.`,
      detail: operation.error,
      advice: `${adviceOn(draft, operation)} Drop the graph to give up.`,
    };
  }
  // A binding that failed or is stale has an alert of its own.
  const loading = draft.state
    .statusOf(graph)
    .replicas.filter(({ counted, state }) => counted && state === 'LOADING')
    .map(({ id }) => id);
  if (!loading.length) return;
  return {
    ...stuck,
    summary: `The create of ${graphPath(graph)} is stuck: it is still loading on ${listOf('replica', loading)}.`,
    advice: 'Check the load and the watch of those replicas, and the logs of their agents.',
  };
}

export function createStuck(draft: Draft, evidence: Evidence): Condition[] {
  const found = collect(draft.state.unsettled.values(), (graph) => {
    const creating = graph.phase === 'preparing' || graph.phase === 'published';
    if (!creating || graph.wasReady || graph.origin !== 'created') return;
    const subject = about('createStuck', graph);
    if (!lasts(draft, evidence, subject, graph.createdAt, patience.workMs)) return;
    return stuckCreate(draft, graph, subject);
  });
  return gather(found, evidence, { kind: 'createStuck' }, () => ({
    summary: `Creating is stuck for ${graphsOf(found)}.`,
  }));
}

function stuckRelease(draft: Draft, evidence: Evidence, graph: Graph): Condition | undefined {
  const subject = about('deleteStuck', graph);
  const onset = evidence.suspects.releasing.get(graph.uid);
  if (onset === undefined || !lasts(draft, evidence, subject, onset, patience.workMs)) return;
  const holders = holdersOf(draft, graph);
  return {
    ...subject,
    summary: `${graphPath(graph)} is deleted, but its name stays reserved: it is still held by ${listOf('replica', holders)}.`,
    advice: "Those replicas' agents log why. Retry, or restart their servers.",
    action: 'retryGraph',
    since: onset ?? draft.at,
  };
}

function stuckDelete(draft: Draft, evidence: Evidence, graph: Graph): Condition | undefined {
  const operation = draft.state.operationsOn(graph.uid).find(isDelete);
  if (!operation) return;
  const subject = about('deleteStuck', graph);
  const what = `The ${operation.kind} of ${graphPath(graph)}`;
  const stuck = {
    ...subject,
    detail: operation.error,
    action: 'retryGraph',
    since: operation.askedAt,
  } as const;
  if (awaitsOperator(draft, operation)) {
    return {
      ...stuck,
      summary: `${what} is so old that it waits for an operator.`,
      advice:
        'The engine deletes by name, and the name may have been used again, as after a restore of the ' +
        "database. Check that the engine's graph of this name is the one to delete, and only then retry.",
    };
  }
  // Waiting out an earlier call is the delete working as it should.
  const { status, error, askedAt, since } = operation;
  const from = error !== null ? askedAt : status.state === 'quarantined' ? status.until : since;
  if (provisionerIsMissed(draft) || !lasts(draft, evidence, subject, from, patience.workMs)) return;
  return {
    ...stuck,
    summary: `${what} is stuck, and its name stays reserved.`,
    advice: adviceOn(draft, operation),
  };
}

export function deleteStuck(draft: Draft, evidence: Evidence): Condition[] {
  const found = collect(draft.state.unsettled.values(), (graph) => {
    if (graph.phase === 'releasing') return stuckRelease(draft, evidence, graph);
    return graph.phase === 'deleting' ? stuckDelete(draft, evidence, graph) : undefined;
  });
  return gather(found, evidence, { kind: 'deleteStuck' }, () => ({
    summary: `Deleting is stuck for ${graphsOf(found)}.`,
  }));
}

export function noReadyReplica(draft: Draft, evidence: Evidence): Condition[] {
  const { state } = draft;
  // Gateways fall back on a server whose agent alone was stopped.
  const missed = state
    .replicaList()
    .filter((each) => isMissed(each) || (each.planned === 'handover' && !each.draining));
  const serving = state.replicaList().filter((each) => each.presence === 'live' && !each.draining);
  if (missed.length && !serving.length) return [];

  const found = collect(evidence.suspects.stranded, ([uid, onset]) => {
    const graph = state.graphs.get(uid);
    if (graph?.phase !== 'published') return;
    const subject = about('noReadyReplica', graph);
    if (!lasts(draft, evidence, subject, onset, patience.unservedMs)) return;
    const bindings = state.bindingsOf(graph);
    const isQueued = ({ id, incarnation, since }: Replica): boolean =>
      bindings.get(id)?.incarnation !== incarnation &&
      draft.age(since) < state.graphs.size * patience.bindMs;
    if (serving.some(isQueued) && !evidence.isOpen(subject)) return;
    const others = serving.map((each) => statusOfBinding(graph, each, bindings.get(each.id)));
    if (others.some((binding) => binding.state === 'READY')) return;
    // A loss explains it only if it came last: an old one must not hide what has happened since.
    const explained = missed.some(
      ({ id, since }) =>
        bindings.get(id)?.state === 'READY' && others.every((other) => other.since <= since),
    );
    if (explained) return;
    const failed = others.find(({ error }) => error !== null);
    return {
      ...subject,
      summary: `No replica is ready for ${graphPath(graph)}, so its requests fail.`,
      detail: failed ? `${failed.id}: ${failed.error}` : null,
      advice: serving.length
        ? "The graph's page says why each replica is not ready. Mend one of them, then retry."
        : 'No replica is in service. Undrain one, or start one.',
      action: serving.length ? 'retryGraph' : null,
      since: onset ?? draft.at,
    };
  });
  return gather(found, evidence, { kind: 'noReadyReplica' }, () => ({
    summary: `No replica is ready for ${graphsOf(found)}, so their requests fail.`,
  }));
}

import type { Binding } from '../../../contract/graph.ts';
import { graphPath } from '../../../contract/names.ts';
import type { Replica } from '../../../contract/replica.ts';

import type { Draft } from '../../draft.ts';
import { patience, patienceWith } from '../condition.ts';
import type { Condition, Evidence } from '../condition.ts';
import { collect, gather, graphsOf, listOf } from '../crowd.ts';

interface Fault {
  kind: 'bindingFailed' | 'schemaDiverged';
  state: Binding['state'];
  patienceMs: number;
  summary(graphs: string, replicas: string): string;
  advice(draft: Draft): string;
}

const FAILED: Fault = {
  kind: 'bindingFailed',
  state: 'FAILED',
  patienceMs: patience.failedMs,
  summary: (graphs, replicas) => `Binding ${graphs} fails on ${replicas}.`,
  advice: () =>
    "Mend what the engine's message names, then retry; agents also retry by themselves, with backoff. " +
    'Gateways use only the replicas that are ready.',
};

const STALE: Fault = {
  kind: 'schemaDiverged',
  state: 'STALE',
  patienceMs: patience.staleMs,
  summary: (graphs, replicas) => `The schema of ${graphs} is stale on ${replicas}.`,
  advice(draft) {
    const { settings } = draft.cluster;
    const around = 'Gateways route around a stale replica.';
    if (settings.observe) {
      return `${around} The cluster is only observed, so nothing refreshes it: restart the server, or turn "observe" off.`;
    }
    return `${around} Refreshing it has not helped. Retry, or restart the server.`;
  },
};

function faultsOn(draft: Draft, evidence: Evidence, fault: Fault, replica: Replica): Condition[] {
  const { kind } = fault;
  const ofReplica = { kind, replica: replica.id };
  const found = collect(evidence.suspects.faultyOn(replica.id), (uid) => {
    const binding = draft.state.bindingsOf({ uid }).get(replica.id);
    if (binding?.state !== fault.state || binding.incarnation !== replica.incarnation) return;
    const graph = draft.state.graphs.get(uid);
    if (graph?.phase !== 'published') return;
    const subject = { kind, replica: replica.id, graph: { space: graph.space, name: graph.name } };
    const crowds = [ofReplica, { kind, graph: subject.graph }];
    if (draft.age(binding.since) < patienceWith(evidence, fault.patienceMs, subject, crowds))
      return;
    return {
      ...subject,
      summary: fault.summary(graphPath(graph), replica.id),
      detail: binding.error,
      advice: fault.advice(draft),
      action: 'retryGraph',
      since: binding.since,
    };
  });
  return gather(found, evidence, ofReplica, () => ({
    summary: fault.summary(graphsOf(found), replica.id),
    action: 'retryReplica',
  }));
}

/** One alert for each binding; or for a replica with many graphs, or a graph with many replicas. */
function faults(draft: Draft, evidence: Evidence, fault: Fault): Condition[] {
  const byGraph = new Map<string, Condition[]>();
  for (const replica of draft.state.replicaList()) {
    if (replica.presence !== 'live' || replica.draining) continue;
    for (const condition of faultsOn(draft, evidence, fault, replica)) {
      const path = condition.graph ? graphPath(condition.graph) : '';
      byGraph.set(path, [...(byGraph.get(path) ?? []), condition]);
    }
  }
  return [...byGraph].flatMap(([path, found]) => {
    const graph = found[0]?.graph;
    if (!graph) return found;
    const replicas = found.flatMap(({ replica }) => replica ?? []);
    return gather(found, evidence, { kind: fault.kind, graph }, () => ({
      summary: fault.summary(path, listOf('replica', replicas)),
      action: 'retryGraph',
    }));
  });
}

export function bindingFailed(draft: Draft, evidence: Evidence): Condition[] {
  return faults(draft, evidence, FAILED);
}

export function schemaDiverged(draft: Draft, evidence: Evidence): Condition[] {
  return faults(draft, evidence, STALE);
}

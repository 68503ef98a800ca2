import type { Alert } from '../../../contract/alert.ts';
import type { Finding, FindingKind } from '../../../contract/finding.ts';
import type { Graph } from '../../../contract/graph.ts';
import type { EngineFinding } from '../../../engines/descriptor.ts';
import type { Draft } from '../../draft.ts';
import { patience } from '../condition.ts';
import type { Condition, Evidence, Rule } from '../condition.ts';
import { collect, gather, graphsOf, listOf } from '../crowd.ts';
import { isRolling } from '../suspects.ts';

/** What each live replica reports of one kind. Many of one replica's graphs make one alert, which `many` words. */
function reported(
  draft: Draft,
  evidence: Evidence,
  kind: FindingKind,
  many: (replica: string, found: Condition[]) => string,
): Condition[] {
  return draft.state.replicaList().flatMap(({ id: replica, presence, findings }) => {
    const found = findings
      .filter((finding) => finding.kind === kind && presence === 'live')
      .map((finding) => ({ ...finding, replica, since: draft.at }));
    return gather(found, evidence, { kind, replica }, () => ({ summary: many(replica, found) }));
  });
}

export function engineRule({ remedy, merge }: EngineFinding, kind: FindingKind): Rule {
  const action = remedy as Alert['action'] | undefined;
  return (draft, evidence) => {
    const { replicas } = draft.state;
    if (!merge) {
      const many = (_: string, found: Condition[]): string =>
        `${found[0]?.summary} This holds for ${graphsOf(found)}.`;
      return reported(draft, evidence, kind, many).map((one) => ({
        ...one,
        action: replicas.get(one.replica ?? '')?.draining ? null : action,
      }));
    }
    // A server that is starting or stopping can look dead to the others.
    const { rolledAt } = evidence.suspects;
    const rolling =
      draft.state.replicaList().some(isRolling) ||
      (rolledAt !== undefined && draft.age(rolledAt) < patience.afterRolloutMs);
    const words =
      rolling && !evidence.isOpen({ kind }) ? undefined : merge(draft.state.replicaList());
    return words ? [{ kind, ...words, action, since: draft.at }] : [];
  };
}

export function dropMissed(draft: Draft, evidence: Evidence): Condition[] {
  return reported(
    draft,
    evidence,
    'dropMissed',
    (replica, found) => `${replica} missed the drop of ${graphsOf(found)}.`,
  );
}

/** Several agents may report one graph. A finding outlasts its cause by a few seconds, so the graph is asked too. */
export function indexStuck(draft: Draft, evidence: Evidence): Condition[] {
  const byGraph = new Map<Graph | undefined, Finding>();
  for (const { presence, findings } of draft.state.replicaList().toReversed()) {
    for (const one of presence === 'live' ? findings : [])
      if (one.kind === 'indexStuck' && one.graph)
        byGraph.set(draft.state.graphNamed(one.graph), one);
  }
  const found = collect(byGraph, ([graph, finding]) =>
    graph?.schema?.unfinished
      ? { ...finding, action: 'finishIndexes', since: draft.at }
      : undefined,
  );
  return gather(found, evidence, { kind: 'indexStuck' }, () => ({
    summary: `Indexes are stuck in ${graphsOf(found)}.`,
  }));
}

export function untestedVersion({ state, at }: Draft): Condition[] {
  const found = state.replicaList().flatMap(({ id, presence, findings }) => {
    const finding = findings.find(({ kind }) => kind === 'untestedVersion');
    return finding && presence === 'live' ? [{ id, finding }] : [];
  });
  if (!found[0]) return [];
  const { summary, detail, advice } = found[0].finding;
  const where = listOf(
    'replica',
    found.map(({ id }) => id),
  );
  return [
    { kind: 'untestedVersion', summary: `On ${where}: ${summary}`, detail, advice, since: at },
  ];
}

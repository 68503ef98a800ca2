import type { Alert } from '../../../contract/alert.ts';
import type { FindingKind } from '../../../contract/finding.ts';
import type { EngineFinding } from '../../../engines/descriptor.ts';
import type { Draft } from '../../draft.ts';
import { patience } from '../condition.ts';
import type { Condition, Evidence, Rule } from '../condition.ts';
import { gather, graphsOf, listOf } from '../crowd.ts';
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

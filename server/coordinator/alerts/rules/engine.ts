import { wordsOfDead } from '../../../contract/instance.ts';
import type { Draft } from '../../draft.ts';
import { deadInstances } from '../../rules/instances.ts';
import { patience } from '../condition.ts';
import type { Condition, Evidence } from '../condition.ts';
import { listOf } from '../crowd.ts';
import { isRolling } from '../suspects.ts';

/** One alert for the cluster, as one killed server leaves an instance in every graph. */
export function deadInstance(draft: Draft, { suspects, isOpen }: Evidence): Condition[] {
  const instances = deadInstances(draft.state);
  if (instances.length === 0) return [];
  // A server that is starting or stopping has its graphs open and its port closed, and so looks dead.
  const rolling =
    draft.state.replicaList().some(isRolling) ||
    (suspects.rolledAt !== undefined && draft.age(suspects.rolledAt) < patience.afterRolloutMs);
  if (rolling && !isOpen({ kind: 'deadInstance' })) return [];
  return [
    {
      kind: 'deadInstance',
      ...wordsOfDead(instances),
      advice:
        'A server that is killed leaves its instances open. If no other program has these graphs open, close them.',
      action: 'closeInstances',
      since: draft.at,
    },
  ];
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

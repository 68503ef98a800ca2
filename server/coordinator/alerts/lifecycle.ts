import { randomUUID } from 'node:crypto';
import type { Alert } from '../../contract/alert.ts';
import { lastedMs } from '../../contract/alert.ts';
import type { FindingKind } from '../../contract/finding.ts';
import { asMessage } from '../../contract/names.ts';
import type { Draft } from '../draft.ts';
import { eachEngineFinding, keyOf, SEVERITY } from './condition.ts';
import type { Condition, Evidence, Rule } from './condition.ts';
import { bindingFailed, schemaDiverged } from './rules/bindings.ts';
import { digestJumped } from './rules/digests.ts';
import { dropMissed, engineRule, indexStuck, untestedVersion } from './rules/engine.ts';
import { createStuck, deleteStuck, noReadyReplica } from './rules/graphs.ts';
import {
  indexBacklogOld,
  indexDeadLetters,
  indexDrift,
  indexRefused,
  indexUnprotected,
  noIndexer,
} from './rules/indexes.ts';
import { gatewayLost, replicaLost, replicaWithoutAgent } from './rules/members.ts';
import { watchLagging } from './rules/watch.ts';

const RULES: Record<Exclude<FindingKind, 'databaseAway'>, Rule> = {
  replicaLost,
  replicaWithoutAgent,
  bindingFailed,
  createStuck,
  deleteStuck,
  noReadyReplica,
  schemaDiverged,
  watchLagging,
  dropMissed,
  untestedVersion,
  gatewayLost,
  noIndexer,
  indexBacklogOld,
  indexDeadLetters,
  indexDrift,
  indexRefused,
  indexUnprotected,
  indexStuck,
  digestJumped,
  ...eachEngineFinding(engineRule),
};

/** What comes back within this time is the same alert again. */
export const REOPEN_MS = 15 * 60_000;
export const REWORD_MS = 5000;
/** Resolved alerts are part of the state in memory, so their count is bounded whatever the retention. */
export const HISTORY_COUNT = 500;

export interface Outlook extends Omit<Evidence, 'isOpen'> {
  /** See `Leases.conclusive`. Until then much is amiss that mends itself. */
  conclusive: boolean;
  /** When an alert's words last changed, if that is known. */
  wordedAt(id: string): string | undefined;
}

type Words = Pick<Alert, 'summary' | 'detail' | 'advice' | 'action'>;

function wordsOf({ summary, detail = null, advice, action = null }: Condition): Words {
  return {
    summary: asMessage(summary),
    detail: detail && asMessage(detail),
    advice: asMessage(advice),
    action,
  };
}

function peakOf({ size, summary }: Condition, was: Alert['peak']): Alert['peak'] {
  return size && size > (was?.size ?? 0) ? { size, summary: asMessage(summary) } : was;
}

function inForce(draft: Draft, mute: Alert['silenced']): Alert['silenced'] {
  return mute && draft.age(mute.until) < 0 ? mute : null;
}

export function newAlert(cluster: string, condition: Condition): Alert {
  const { kind, replica = null, gateway = null, graph = null, since } = condition;
  return {
    id: randomUUID(),
    cluster,
    kind,
    severity: SEVERITY[kind],
    replica,
    gateway,
    graph,
    ...wordsOf(condition),
    since,
    resolvedAt: null,
    recurrences: 0,
    reopened: null,
    peak: peakOf(condition, null),
    acknowledged: null,
    silenced: null,
  };
}

function raise(draft: Draft, condition: Condition): void {
  const alert = newAlert(draft.name, condition);
  draft.put('alert.raised', 'alert', alert, alert.summary);
}

function reopen(draft: Draft, earlier: Alert, condition: Condition): void {
  // Another coordinator ended it on a newer measurement than this one has.
  if (condition.measuredAt && condition.measuredAt <= (earlier.resolvedAt ?? '')) return;
  const ended = earlier.resolvedAt ?? draft.at;
  const again: Alert = {
    ...earlier,
    ...wordsOf(condition),
    resolvedAt: null,
    recurrences: earlier.recurrences + 1,
    reopened: {
      at: condition.since > ended ? condition.since : draft.at,
      earlierMs: lastedMs(earlier, ended),
    },
    peak: peakOf(condition, earlier.peak),
    acknowledged: inForce(draft, earlier.acknowledged),
    silenced: inForce(draft, earlier.silenced),
  };
  draft.put('alert.raised', 'alert', again, `Again: ${again.summary}`);
}

function endMutes(draft: Draft, alert: Alert): Alert {
  let current = alert;
  for (const [field, noun] of [
    ['acknowledged', 'acknowledgement'],
    ['silenced', 'silence'],
  ] as const) {
    if (current[field] === inForce(draft, current[field])) continue;
    const message = `The ${noun} has expired: ${alert.summary}`;
    current = draft.put('alert.unmuted', 'alert', { ...current, [field]: null }, message);
  }
  return current;
}

function reword(draft: Draft, alert: Alert, condition: Condition, outlook: Outlook): void {
  const words = wordsOf(condition);
  if (Object.entries(words).every(([field, value]) => alert[field as keyof Words] === value))
    return;
  if (condition.sampled && words.summary === alert.summary) return;
  const [last, peak] = [outlook.wordedAt(alert.id), peakOf(condition, alert.peak)];
  const doubled = (peak?.size ?? 0) >= 2 * (alert.peak?.size ?? Infinity);
  if (last !== undefined && draft.age(last) < REWORD_MS && !doubled) return;
  draft.put('alert.updated', 'alert', { ...alert, ...words, peak }, words.summary);
}

/** Makes the cluster's open alerts match what is wrong with it. */
export function reviewAlerts(draft: Draft, outlook: Outlook): void {
  const open = new Map<string, Alert>();
  const recent = new Map<string, Alert>();
  const reopenableAfter = draft.after(-REOPEN_MS);
  for (const alert of draft.state.alerts.values()) {
    if (alert.resolvedAt === null) open.set(keyOf(alert), alert);
    else if (alert.resolvedAt > reopenableAfter) recent.set(keyOf(alert), alert);
  }

  const conditions = new Map<string, Condition>();
  for (const rule of draft.state.cluster?.detachment ? [] : Object.values(RULES)) {
    const found = rule(draft, {
      ...outlook,
      isOpen: (subject) => open.has(keyOf(subject)),
    });
    for (const condition of found) conditions.set(keyOf(condition), condition);
  }

  for (const [key, alert] of open) {
    const condition = conditions.get(key);
    if (condition) reword(draft, endMutes(draft, alert), condition, outlook);
    else {
      // It is remembered by its worst, and not by the last few that were left.
      const resolved = {
        ...alert,
        summary: alert.peak?.summary ?? alert.summary,
        resolvedAt: draft.at,
      };
      draft.put('alert.resolved', 'alert', resolved, `Resolved: ${resolved.summary}`);
    }
  }
  for (const [key, condition] of conditions) {
    if (open.has(key) || !(outlook.conclusive || condition.certain)) continue;
    const earlier = recent.get(key);
    if (earlier) reopen(draft, earlier, condition);
    else raise(draft, condition);
  }
}

/** Bounds the history of resolved alerts by age and by count. */
export function expireAlerts(draft: Draft, keepMs: number): void {
  const ageOf = ({ resolvedAt }: Alert): number => draft.age(resolvedAt ?? draft.at);
  const newestFirst = [...draft.state.alerts.values()]
    .filter(({ resolvedAt }) => resolvedAt !== null)
    .sort((a, b) => ageOf(a) - ageOf(b));
  for (const [place, alert] of newestFirst.entries()) {
    if (place >= HISTORY_COUNT || ageOf(alert) > keepMs)
      draft.remove('alert.expired', 'alert', alert, `No longer kept: ${alert.summary}`);
  }
}

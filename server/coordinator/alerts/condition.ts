import type { Alert } from '../../contract/alert.ts';
import { ENGINE_FINDINGS } from '../../contract/finding.ts';
import type { EngineFindingKind, FindingKind } from '../../contract/finding.ts';
import { graphPath } from '../../contract/names.ts';
import type { EngineFinding } from '../../engines/descriptor.ts';
import type { Draft } from '../draft.ts';
import type { IndexReading } from '../indexes/monitor.ts';
import type { JumpReading } from '../queries/jump-watch.ts';
import type { Reading } from './reading.ts';
import type { Suspects } from './suspects.ts';

/** What an alert is about. A cluster has at most one open alert for each. */
export type Subject = Pick<Alert, 'kind'> & Partial<Pick<Alert, 'replica' | 'gateway' | 'graph'>>;

/**
 * Something that is wrong now. Its words come from the shared state alone, never from a clock or a
 * lease, so that every coordinator words it alike and time alone changes nothing.
 */
export interface Condition extends Subject, Pick<Alert, 'summary' | 'advice'> {
  detail?: Alert['detail'];
  action?: Alert['action'];
  since: string;
  /** An outage of the coordinator or the database cannot have caused it. */
  certain?: boolean;
  /** When it was measured, where another coordinator may have a newer measurement. */
  measuredAt?: string;
  /** Its detail and advice are one example of many, and another coordinator may pick another. */
  sampled?: boolean;
  /** How many it stands for. */
  size?: number;
}

/** What a rule knows besides the draft. */
export interface Evidence {
  suspects: Suspects;
  /** Absent until this coordinator has read them. */
  indexes?: IndexReading;
  jumps?: JumpReading;
  isOpen: (subject: Subject) => boolean;
}

export type Rule = (draft: Draft, evidence: Evidence) => Condition[];

export function keyOf({ kind, replica, gateway, graph }: Subject): string {
  return [kind, replica, gateway, graph && graphPath(graph)].join(' ');
}

/** An alert that a reading does not know of was raised on a newer one, and stands until this coordinator has read again. */
export function measured(
  kind: FindingKind,
  readingIn: (evidence: Evidence) => Reading | undefined,
  rule: Rule,
): Rule {
  return (draft, evidence) => {
    const reading = readingIn(evidence);
    const raised = [...draft.state.alerts.values()].filter(
      (alert) => alert.kind === kind && !alert.resolvedAt && !reading?.knownAlerts.has(alert.id),
    );
    const found = reading ? rule(draft, evidence) : [];
    return [
      ...found.map((condition) => ({ ...condition, measuredAt: reading?.at })),
      ...raised.filter((alert) => !found.some((one) => keyOf(one) === keyOf(alert))),
    ];
  };
}

/** How long a fault lasts before it is an alert. */
export const patience = {
  agentMs: 30_000,
  failedMs: 2000,
  staleMs: 15_000,
  unservedMs: 10_000,
  /** For each graph that a replica must bind after its start. Those that clients ask for go first. */
  bindMs: 200,
  /** A pod that is replaced stops before its address leaves DNS. */
  departureMs: 30_000,
  workMs: 60_000,
  watchMs: 10_000,
  indexerMs: 15_000,
  /** An agent may repeat a finding for a minute before it looks again. */
  afterRolloutMs: 90_000,
} as const;

/**
 * How long a fault must have lasted. Coordinators' clocks differ a little, so less is asked while its
 * own alert is open, or one of the `crowds` that it is part of: one would end what another had raised.
 */
export function patienceWith(
  { isOpen }: Evidence,
  ms: number,
  subject: Subject,
  crowds: Subject[] = [],
): number {
  if (isOpen(subject)) return -Infinity;
  return crowds.some(isOpen) ? ms / 2 : ms;
}

/** Severity belongs to the kind, as a receiver takes an alert with other labels for another alert. */
export const SEVERITY: Record<FindingKind, Alert['severity']> = {
  replicaLost: 'critical',
  replicaWithoutAgent: 'warning',
  bindingFailed: 'warning',
  createStuck: 'warning',
  deleteStuck: 'warning',
  noReadyReplica: 'critical',
  schemaDiverged: 'warning',
  watchLagging: 'warning',

  dropMissed: 'warning',

  untestedVersion: 'warning',
  gatewayLost: 'critical',
  noIndexer: 'critical',
  indexBacklogOld: 'warning',
  indexDeadLetters: 'warning',
  indexDrift: 'warning',
  indexUnprotected: 'warning',
  indexRefused: 'warning',
  indexStuck: 'warning',
  digestJumped: 'warning',
  databaseAway: 'critical',
  ...eachEngineFinding(({ severity }) => severity),
};

export function eachEngineFinding<T>(
  make: (finding: EngineFinding, kind: EngineFindingKind) => T,
): Record<EngineFindingKind, T> {
  const kinds = Object.keys(ENGINE_FINDINGS) as EngineFindingKind[];
  const entries = kinds.map((kind) => [kind, make(ENGINE_FINDINGS[kind], kind)]);
  return Object.fromEntries(entries) as Record<EngineFindingKind, T>;
}

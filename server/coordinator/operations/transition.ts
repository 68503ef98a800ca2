import { timing } from '../../contract/limits.ts';
import { asMessage } from '../../contract/names.ts';
import { awaitsCall, resultOf } from '../../contract/operation.ts';
import type {
  IndexWork,
  Operation,
  OperationState,
  Result,
  Runner,
} from '../../contract/operation.ts';
import type { RouteRequest } from '../../contract/routes.ts';

/** What can happen to an operation. `quietMs` is how long a call that nobody accounts for may still arrive. */
export type Input =
  /** `prepared`: the replica needs no refresh before a caller's own call. */
  | { type: 'assign'; runner: Runner; prepared: boolean }
  /** Its agent asks leave to write. */
  | { type: 'start' }
  /** Its agent has failed for now. */
  | { type: 'delay'; error: string }
  | { type: 'renew' }
  /** Something is learned that changes no state. */
  | { type: 'note'; note: Note }
  /** An index operation is at rest between two steps, or between two pages of one. */
  | { type: 'proceed'; index: IndexWork }
  /** Its gateway says how the call ended. */
  | { type: 'report'; result: CallResult; error: string | undefined; quietMs: number }
  | { type: 'finish'; result: Result }
  /** Its runner is lost, or its lease has ended. */
  | { type: 'lose'; quietMs: number }
  | { type: 'cancel'; problem: Problem }
  /** Its quarantine is over, or its outcome holds everywhere. */
  | { type: 'release' };

type Note = Partial<Pick<Operation, 'index' | 'follows' | 'error'>>;
type CallResult = RouteRequest<'endTurn'>['body']['outcome'];
type Problem = NonNullable<Result['problem']>;

/** Why an input changes nothing. */
export const REFUSALS = {
  noAttempt: 'This attempt has ended, or another has replaced it.',
  taken: 'Another attempt has this operation.',
  notStarted: 'This attempt has not been given leave to write.',
  notTheRunner: "Only one of the agent and the gateway runs an operation's call.",
  mayHaveWritten: 'It may have written, so it must run to its end.',
  oneStep: 'Only an index operation has steps.',
  decided: 'Its outcome is known.',
  open: 'Its outcome is not known yet.',
} as const;
export type Refusal = keyof typeof REFUSALS;

type In<State> = Operation & { status: { state: State } };
type Cell<State, Type> =
  | Refusal
  | ((operation: In<State>, input: Input & { type: Type }, now: number) => Change | Refusal);
type Change = Partial<Operation>;

const at = (ms: number): string => new Date(ms).toISOString();
const leaseFrom = (now: number): string => at(now + timing.operationLeaseMs);
const runnerIn = ({ replica, incarnation }: Runner): Runner => ({ replica, incarnation });

function failure(outcome: Result['outcome'], code: Problem['code'], detail: string): Result {
  return { outcome, problem: { code, detail: asMessage(detail) } };
}

/** A create that wrote is undone, and a schema call that got no answer may have been applied in part. */
function decide({ kind, begun, call, error }: Operation, found: Result): Change {
  let result = found;
  if (kind === 'create' && begun && found.outcome === 'refused')
    result = { ...found, outcome: 'rolledBack' };
  if (kind === 'schema' && call?.result === 'refused')
    result = failure('refused', 'engine-refused', error ?? 'The engine refused the call.');
  if (kind === 'schema' && call?.result === 'unknown')
    result = failure('unknown', 'timeout', 'Its call got no answer, and may have been applied.');
  return { status: { state: 'confirming', ...result } };
}

function cancel(operation: Operation, { problem }: { problem: Problem }): Change {
  const outcome = operation.kind === 'schema' && operation.begun ? 'unknown' : 'cancelled';
  return { status: { state: 'ended', outcome, problem } };
}

const note = (_: Operation, input: { note: Note }): Change => input.note;

function proceed(operation: Operation, { index }: { index: IndexWork }): Change | Refusal {
  if (!operation.index) return 'oneStep';
  return { index, error: null, status: { state: 'queued', expiresAt: null } };
}

function notRun(error = 'The engine did not run the call.'): Change {
  return { status: { state: 'ended', ...failure('cancelled', 'unavailable', error) } };
}

function quarantine({ call }: Operation, { quietMs }: { quietMs: number }, now: number): Change {
  return {
    call: call && { ...call, result: call.result ?? 'unknown' },
    status: quietMs
      ? { state: 'quarantined', until: at(now + quietMs) }
      : { state: 'queued', expiresAt: null },
  };
}

/** Before the call was granted, a gateway can only give the operation up. */
function renounce(operation: Operation, input: Input & { type: 'report' }): Change | Refusal {
  if (!awaitsCall(operation)) return late(operation, input);
  return input.result === 'notRun' ? notRun(input.error) : 'notStarted';
}

/** A gateway that had lost its lease accounts for its call after all, so a check from before then is void. */
function late(
  { call }: Operation,
  { result, error }: Input & { type: 'report' },
): Change | Refusal {
  if (call?.result !== 'unknown' || result === 'unknown') return 'noAttempt';
  return {
    call: { ...call, result: result === 'applied' ? result : 'refused' },
    error: error ?? null,
    status: { state: 'queued', expiresAt: null },
  };
}

/** What the two states with a known outcome have in common. */
const DECIDED = {
  assign: 'decided',
  start: 'noAttempt',
  delay: 'noAttempt',
  renew: 'noAttempt',
  note: 'decided',
  proceed: 'decided',
  report: 'decided',
  finish: 'noAttempt',
  lose: 'decided',
} as const;

const TABLE: { [State in OperationState]: { [Type in Input['type']]: Cell<State, Type> } } = {
  queued: {
    assign(operation, { runner, prepared }, now) {
      const { call, status } = operation;
      const attempt = operation.attempt + 1;
      if (call?.result) return { attempt, status: { state: 'checking', ...runner } };
      if (call && prepared) {
        const expiresAt = leaseFrom(now);
        return { attempt, begun: true, status: { state: 'running', ...runner, expiresAt } };
      }
      return {
        attempt,
        status: { state: 'refreshing', ...runner, expiresAt: call && status.expiresAt },
      };
    },
    start: 'noAttempt',
    delay: 'noAttempt',
    renew: 'noAttempt',
    note,
    proceed,
    report: renounce,
    finish: (operation, { result }) =>
      operation.index || (!operation.begun && result.outcome === 'refused')
        ? decide(operation, result)
        : 'noAttempt',
    lose: 'noAttempt',
    cancel,
    release: 'open',
  },
  refreshing: {
    assign: 'taken',
    start: ({ call, status }, _, now) => ({
      begun: true,
      status: { ...status, state: 'running', expiresAt: call && leaseFrom(now) },
    }),
    delay: (_, { error }) => ({ error }),
    renew: 'notStarted',
    note,
    proceed,
    report: renounce,
    finish: (operation, { result }) =>
      result.outcome === 'refused' ? decide(operation, result) : 'notStarted',
    lose: ({ status: { expiresAt } }) => ({ status: { state: 'queued', expiresAt } }),
    cancel,
    release: 'open',
  },
  running: {
    assign: 'taken',
    start: () => ({}),
    delay: (_, { error }) => ({ error }),
    renew: ({ call, status }, _, now) =>
      call ? { status: { ...status, expiresAt: leaseFrom(now) } } : 'notTheRunner',
    note,
    proceed,
    report(operation, input, now) {
      const { call, kind, status } = operation;
      const { result, error = null } = input;
      if (!call) return 'notTheRunner';
      if (result === 'notRun') return notRun(input.error);
      if (result === 'unknown') return { ...quarantine(operation, input, now), error };
      const reported = { call: { ...call, result }, error };
      if (result === 'refused' && kind === 'create') {
        const refusal = failure('refused', 'engine-refused', error ?? 'The engine refused it.');
        return { ...reported, ...decide(operation, refusal) };
      }
      return { ...reported, status: { state: 'checking', ...runnerIn(status) } };
    },
    finish: (operation, { result }) =>
      operation.call ? 'notTheRunner' : decide(operation, result),
    lose: quarantine,
    cancel: 'mayHaveWritten',
    release: 'open',
  },
  checking: {
    assign: 'taken',
    start: () => ({}),
    delay: (_, { error }) => ({ error }),
    renew: 'noAttempt',
    note,
    proceed: 'oneStep',
    report: late,
    finish: (operation, { result }) => decide(operation, result),
    lose: quarantine,
    cancel: 'mayHaveWritten',
    release: 'open',
  },
  quarantined: {
    assign: 'mayHaveWritten',
    start: 'noAttempt',
    delay: 'noAttempt',
    renew: 'noAttempt',
    note,
    proceed: 'mayHaveWritten',
    report: late,
    finish: 'noAttempt',
    lose: 'noAttempt',
    cancel: 'mayHaveWritten',
    release: ({ status }, _, now) =>
      at(now) < status.until ? 'mayHaveWritten' : { status: { state: 'queued', expiresAt: null } },
  },
  confirming: {
    ...DECIDED,
    // A graph may be dropped before it is ready everywhere.
    cancel: (operation, input) =>
      operation.kind === 'create' && operation.status.outcome === 'done'
        ? cancel(operation, input)
        : 'decided',
    release: ({ status }) => ({ status: { ...status, state: 'ended' } }),
  },
  ended: { ...DECIDED, cancel: 'decided', release: 'decided' },
};

/** The operation after `input`, or why it stays as it is. */
export function transition(operation: Operation, input: Input, now: number): Operation | Refusal {
  const row: Record<Input['type'], unknown> = TABLE[operation.status.state];
  const cell = row[input.type] as Cell<OperationState, Input['type']>;
  const change = typeof cell === 'string' ? cell : cell(operation, input, now);
  if (typeof change === 'string') return change;
  const next = { ...operation, ...change };
  if (next.status.state !== operation.status.state) next.since = at(now);
  return resultOf(next) ? { ...next, change: null, error: null } : next;
}

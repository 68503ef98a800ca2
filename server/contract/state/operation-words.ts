import type { OperationState, Result } from '../operation.ts';
import type { PlanStep } from '../schema/plan.ts';
import type { OperationView } from './views.ts';

const count = (number: number): string => number.toLocaleString('en');

/** An estimate has two digits. */
const roughly = (number: number): string => count(Number(number.toPrecision(2)));

export function stateOf({
  status,
}: OperationView): Exclude<OperationState, 'ended'> | Result['outcome'] {
  return status.state === 'ended' ? status.outcome : status.state;
}

function timeLeft(ms: number): string {
  if (ms < 120_000) return `${Math.ceil(ms / 1000)} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${Math.round(ms / 3_600_000)} h`;
}

/** How far an index operation's step is. Empty where the engine does not say. */
export function progressInWords({ index, remainingMs }: OperationView): string {
  if (!index || (index.total === null && !index.done)) return '';
  const { step, done, total, rate } = index;
  if (step === 'registering') return `${done} of ${total} instances have heard of it`;
  return [
    total === null || total <= done
      ? `${count(done)} read`
      : `${count(done)} of about ${roughly(total)} read`,
    rate && `${count(rate)} a second`,
    remainingMs && `about ${timeLeft(remainingMs)} left`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function stepInWords(operation: OperationView): string {
  return [operation.index?.step, progressInWords(operation)].filter(Boolean).join(': ');
}

export function costInWords({ cost, elements }: PlanStep): string {
  if (cost !== 'build') return cost === 'delete' ? 'deletes its elements' : 'instant';
  return typeof elements === 'number'
    ? `a build over about ${roughly(elements)} elements`
    : 'a build over all elements';
}

/** Adds the builds that the operations of `ids` have begun. */
export function withBuildsOf(ids: Iterable<string>, operations: OperationView[]): Set<string> {
  const all = new Set(ids);
  for (const { id, index, follows } of operations)
    if (index?.goal === 'build' && follows.some((one) => all.has(one))) all.add(id);
  return all;
}

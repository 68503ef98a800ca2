import type { IndexSample } from '../../contract/indexes/status.ts';

/** An index's totals at one time, in milliseconds. */
export interface Tally {
  at: number;
  backlog: number;
  done: number;
  deadLetters: number;
}

export type Rates = Pick<IndexSample, 'inRate' | 'outRate'>;

export const AT_REST: Rates = { inRate: 0, outRate: 0 };

/** Rates are taken over this many readings, as batches are confirmed in bursts. */
const SPAN = 3;

export function extendTrail(trail: readonly Tally[], tally: Tally): Tally[] {
  // Only a restored database makes `done` fall, and what came before it says nothing.
  const restored = tally.done < (trail.at(-1)?.done ?? 0);
  return restored ? [tally] : [...trail.slice(1 - SPAN), tally];
}

/** A new dead letter has left the backlog, and one that is retried comes in again. */
export function ratesOf(trail: readonly Tally[]): Rates {
  const [first, last] = [trail[0], trail.at(-1)];
  if (!first || !last || last.at <= first.at) return AT_REST;
  const out = last.done - first.done + Math.max(0, last.deadLetters - first.deadLetters);
  const perSecond = (count: number): number =>
    Number(((1000 * Math.max(0, count)) / (last.at - first.at)).toPrecision(4));
  return { inRate: perSecond(out + last.backlog - first.backlog), outRate: perSecond(out) };
}

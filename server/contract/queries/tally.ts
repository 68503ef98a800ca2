import { z } from 'zod';

/** Bucket `n` ends at `FIRST_MS * 2 ** (n / PER_DOUBLING)`, so a quantile is within 9% of the truth. */
const FIRST_MS = 0.25;
const PER_DOUBLING = 4;
const BUCKETS = 100;

const whole = z.int().nonnegative();

/** Requests that have ended. Tallies add up, whichever gateway and moment they are from. */
export const tally = z.object({
  count: whole,
  errors: whole,
  totalMs: z.number().nonnegative(),
  bytes: whole,
  histogram: z.array(whole.max(10_000_000)).max(BUCKETS),
});
export type Tally = z.infer<typeof tally>;

export const figures = z.object({
  count: whole,
  errors: whole.describe('Those with a status of 400 or more, or with no whole answer.'),
  totalMs: z.number(),
  bytes: whole.describe('Of the answers.'),
  p50Ms: z.number(),
  p99Ms: z.number(),
});
export type Figures = z.infer<typeof figures>;

export function emptyTally(): Tally {
  return { count: 0, errors: 0, totalMs: 0, bytes: 0, histogram: [] };
}

export function countIn(sum: Tally, ms: number, bytes: number, failed: boolean): void {
  const bucket = Math.ceil(Math.log2(Math.max(ms / FIRST_MS, 1)) * PER_DOUBLING);
  addToBucket(sum.histogram, Math.min(bucket, BUCKETS - 1), 1);
  sum.count++;
  sum.errors += Number(failed);
  sum.totalMs += ms;
  sum.bytes += bytes;
}

export function addTally(sum: Tally, more: Tally): Tally {
  more.histogram.forEach((count, bucket) => addToBucket(sum.histogram, bucket, count));
  sum.count += more.count;
  sum.errors += more.errors;
  sum.totalMs += more.totalMs;
  sum.bytes += more.bytes;
  return sum;
}

function addToBucket(histogram: number[], bucket: number, count: number): void {
  while (histogram.length <= bucket) histogram.push(0);
  histogram[bucket] = (histogram[bucket] ?? 0) + count;
}

function quantile({ count, histogram }: Tally, share: number): number {
  let left = Math.ceil(count * share);
  const bucket = histogram.findIndex((held) => (left -= held) <= 0);
  return Number((FIRST_MS * 2 ** ((bucket - 0.5) / PER_DOUBLING)).toPrecision(3));
}

export function figuresOf(sum: Tally): Figures {
  const { count, errors, totalMs, bytes } = sum;
  const [p50Ms, p99Ms] = [quantile(sum, 0.5), quantile(sum, 0.99)];
  return { count, errors, totalMs: Math.round(totalMs), bytes, p50Ms, p99Ms };
}

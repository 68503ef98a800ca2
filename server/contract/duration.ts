import { z } from 'zod';

const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;
const DURATION = /^(\d{1,9}(?:\.\d{1,3})?)(ms|s|m|h|d)$/;

export const DURATION_RULE = 'must be a number with a unit (ms, s, m, h or d), such as 30s';

/** The milliseconds in text such as `30s`, or NaN when it is not a duration. */
export function parseDuration(value: string): number {
  const match = DURATION.exec(value);
  return match ? Math.round(Number(match[1]) * UNIT_MS[match[2] as keyof typeof UNIT_MS]) : NaN;
}

/** The largest unit that divides `ms`, so that `parseDuration` gives `ms` back. */
export function formatDuration(ms: number): string {
  const [unit, size] = Object.entries(UNIT_MS).find(
    ([, size]) => ms >= size && ms % size === 0,
  ) ?? ['ms', 1];
  return `${Math.round(ms / size)}${unit}`;
}

export function duration(maxMs: number): z.ZodString {
  return z
    .string()
    .regex(DURATION, { message: DURATION_RULE, abort: true })
    .refine((value) => parseDuration(value) <= maxMs, `must be at most ${formatDuration(maxMs)}`)
    .meta(maxMs < Infinity ? { examples: ['30s'], 'x-longest': formatDuration(maxMs) } : {});
}

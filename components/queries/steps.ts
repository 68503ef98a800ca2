import type { RouteOutput } from '../../server/contract/routes.ts';

export type Traffic = RouteOutput<'getTraffic'>;

/** `at` is in seconds, and the rates are per second. */
export interface Step {
  at: number;
  rate: number;
  errorRate: number;
  p50Ms: number | null;
  p99Ms: number | null;
}

/** Every step up to `to`. The last may have only begun, and its rate is over that much. */
export function stepsOf({ from, to, stepMs, points }: Traffic): Step[] {
  const byTime = new Map(points.map((point) => [Date.parse(point.at), point]));
  const steps: Step[] = [];
  for (let at = Date.parse(from), end = Date.parse(to); at < end; at += stepMs) {
    const { count = 0, errors = 0, p50Ms = null, p99Ms = null } = byTime.get(at) ?? {};
    const seconds = Math.min(stepMs, end - at) / 1000;
    steps.push({ at: at / 1000, rate: count / seconds, errorRate: errors / seconds, p50Ms, p99Ms });
  }
  return steps;
}

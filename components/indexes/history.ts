import { isIdle } from '../../server/contract/indexes/status.ts';
import type { IndexSample } from '../../server/contract/indexes/status.ts';

/** A time in milliseconds, and its figures, or null where no coordinator was sampling. */
export type Point = [at: number, sample: IndexSample | null];

/** A coordinator samples a busy index more often than this. */
const GAP_MS = 20_000;
/** How long before its first sample an idle index is taken to have woken. */
const WAKING_MS = 2000;

const IDLE: IndexSample = { at: '', backlog: 0, oldestMs: 0, inRate: 0, outRate: 0, lagMs: 0 };

/**
 * The points from `from` to `to`. Idle stretches have no samples and are drawn as zero. A stretch that
 * follows a busy sample is not known, and is left blank.
 */
export function pointsOf(samples: readonly IndexSample[], from: number, to: number): Point[] {
  const points: Point[] = [];
  const bridge = (at: number, next: IndexSample | undefined): void => {
    const [lastAt, last] = points.at(-1) ?? [from, IDLE];
    if (last && isIdle(last)) {
      const woke = next ? at - WAKING_MS : at;
      // A backlog that is older than its first sample was there before, unseen.
      if (next && next.oldestMs > GAP_MS) points.push([at - 1, null]);
      else if (woke > lastAt) {
        if (!points.length) points.push([from, IDLE]);
        points.push([woke, IDLE]);
      }
    } else if (at - lastAt > GAP_MS) points.push([lastAt + 1, null]);
  };
  for (const sample of samples) {
    const at = Date.parse(sample.at);
    if (at <= (points.at(-1)?.[0] ?? -Infinity)) continue;
    bridge(at, sample);
    points.push([at, sample]);
  }
  bridge(to, undefined);
  return points.filter(([at], place) => (points[place + 1]?.[0] ?? at) >= from);
}

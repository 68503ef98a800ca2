import { percentile } from '../report.ts';

/**
 * How much each kind of series may grow, from the second quarter of a run to the last. A value under
 * `floor` counts as that, since a table that holds two rows and then five has not grown.
 */
export const ALLOWED = {
  live: { what: 'live memory', floor: 0, growth: 1.05 },
  resident: { what: 'resident memory', floor: 0, growth: 1.1 },
  descriptors: { what: 'open descriptors', floor: 50, growth: 1.25 },
  rows: { what: 'rows', floor: 20, growth: 1.25 },
  bytes: { what: 'size on disk', floor: 256 * 1024, growth: 1.25 },
};

export type Measure = keyof typeof ALLOWED;

/** The first quarter is the warm-up. Whatever grows steadily from nothing gets about 2.3. */
export function growthOf(measure: Measure, samples: number[]) {
  const quarter = (place: number) =>
    percentile(
      samples.slice((place * samples.length) / 4, ((place + 1) * samples.length) / 4),
      0.5,
    );
  const [second, last] = [quarter(1), quarter(3)];
  const { floor, growth } = ALLOWED[measure];
  const ratio = Math.max(last, floor) / Math.max(second, floor);
  return { second, last, ratio, flat: ratio <= growth };
}

export interface Figure {
  /** `BENCHMARK.WHAT`, such as `watch.one`. The chart groups figures by the part before the dot. */
  id: string;
  /** A line of the chart, of at most 70 characters. It says what a ratio is against. */
  label: string;
  value: number;
  target: number;
  /** Whether the target is an upper bound. */
  atMost: boolean;
  /** Absent for a ratio. */
  unit?: string;
}

export type Result = Figure & { hardware: string };

export const isMet = ({ value, target, atMost }: Figure): boolean =>
  atMost ? value <= target : value >= target;

import { useMemo } from 'react';
import type { ReactNode } from 'react';
import { STALLED_MS } from '../../server/contract/indexes/protection.ts';
import { drainMsOf } from '../../server/contract/indexes/status.ts';
import type { IndexSample } from '../../server/contract/indexes/status.ts';
import { formatCount, formatRate, formatSpan } from '../ui/format.ts';
import { Chart, LineKey } from '../ui/chart.tsx';
import type { Plot } from '../ui/chart.tsx';
import { drainWords, lagWords, spanWords } from './figures.ts';
import type { Point } from './history.ts';

const compact = new Intl.NumberFormat('en', { notation: 'compact' });
const COUNT_STEPS = [0, 1, 2, 3, 4, 5, 6, 7, 8].flatMap((power) =>
  [1, 2, 5].map((step) => step * 10 ** power),
);
const TIME_STEPS = [
  1, 2, 5, 10, 20, 60, 120, 300, 600, 1200, 3600, 7200, 21_600, 86_400, 604_800, 1e7, 1e9,
];

const counts: Plot = { lines: 1, tick: (n) => compact.format(n), steps: COUNT_STEPS, floor: 4 };
const times: Plot = {
  lines: 1,
  tick: (ms) => (ms ? formatSpan(ms) : '0'),
  steps: TIME_STEPS.map((seconds) => seconds * 1000),
  floor: 4000,
};

interface Figure {
  title: string;
  plot: Plot;
  lines: ((sample: IndexSample) => number | null)[];
  show: (sample: IndexSample) => ReactNode;
  /** It would show an empty queue as all done, so it is left blank while work may be going unqueued. */
  ofBacklog?: boolean;
  format: (value: number) => string;
}

const FIGURES: Figure[] = [
  {
    title: 'Backlog',
    plot: counts,
    lines: [({ backlog }) => backlog],
    show: ({ backlog }) => formatCount(backlog),
    ofBacklog: true,
    format: formatCount,
  },
  {
    title: 'Age of the oldest item',
    plot: times,
    lines: [({ oldestMs }) => oldestMs],
    show: ({ backlog, oldestMs }) => (backlog ? spanWords(oldestMs) : 'Nothing queued'),
    ofBacklog: true,
    format: spanWords,
  },
  {
    title: 'Rates',
    plot: { ...counts, lines: 2, floor: 2 },
    lines: [({ outRate }) => outRate, ({ inRate }) => inRate],
    show: ({ inRate, outRate }) => (
      <>
        <LineKey dashed />
        {formatRate(inRate)} in&emsp;
        <LineKey />
        {formatRate(outRate)} out
      </>
    ),
    format: formatRate,
  },
  {
    title: 'Time left to drain',
    plot: times,
    lines: [drainMsOf],
    show: (sample) => drainWords({ ...sample, drainMs: drainMsOf(sample) }),
    ofBacklog: true,
    format: spanWords,
  },
];

const LAG: Figure = {
  title: 'Lag behind the log',
  plot: times,
  lines: [({ lagMs }) => lagMs],
  show: ({ lagMs }) => lagWords(lagMs),
  format: spanWords,
};

/** `followed` says whether the index has a log that is read. */
export function figuresOf(followed: boolean): Figure[] {
  return followed ? [...FIGURES, LAG] : FIGURES;
}

interface FigureProps {
  points: Point[];
  from: number;
  to: number;
  figure: Figure;
  shown: IndexSample | null;
  shownAt: number;
  /** Since when the index has been unprotected. */
  blindFrom: number;
  onPoint: (at: number | undefined) => void;
}

function isUnknown(
  { ofBacklog }: Figure,
  at: number,
  sample: IndexSample,
  blindFrom: number,
): boolean {
  const blind = at >= blindFrom || (sample.lagMs ?? 0) >= STALLED_MS;
  return !!ofBacklog && blind && !sample.backlog;
}

export function FigureChart({
  figure,
  points,
  from,
  to,
  shown,
  shownAt,
  blindFrom,
  onPoint,
}: FigureProps): ReactNode {
  const { title, plot, lines, show, format } = figure;
  const data = useMemo(
    (): [number[], ...(number | null)[][]] => [
      points.map(([at]) => at / 1000),
      ...lines.map((line) =>
        points.map(([at, sample]) =>
          !sample || isUnknown(figure, at, sample, blindFrom) ? null : line(sample),
        ),
      ),
    ],
    [points, lines, figure, blindFrom],
  );
  const peak = Math.max(0, ...data.slice(1).flatMap((values) => values.map(Number)));
  return (
    <div
      role="group"
      aria-label={title}
      className={`min-w-0 bg-surface pt-3 pb-2 ${figure === LAG ? 'md:col-span-2' : ''}`}
    >
      <div className="px-4 pb-1 tabular-nums">
        <div className="flex justify-between gap-3 text-xs text-muted">
          <h3>{title}</h3>
          {format(peak) !== format(0) && <p>Peak {format(peak)}</p>}
        </div>
        <p data-figure className="text-base font-semibold">
          {!shown
            ? 'Not sampled'
            : isUnknown(figure, shownAt, shown, blindFrom)
              ? 'Unknown'
              : show(shown)}
        </p>
      </div>
      <Chart
        {...{ plot, data, onPoint }}
        label={`${title} over the last ${formatSpan(to - from)}`}
        from={from / 1000}
        to={to / 1000}
      />
    </div>
  );
}

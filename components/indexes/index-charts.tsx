import { useQuery } from '@tanstack/react-query';
import { use, useMemo, useState } from 'react';
import type { ReactNode } from 'react';
import { STALLED_MS } from '../../server/contract/index-protection.ts';
import { drainMsOf, SAMPLES_KEPT_MS } from '../../server/contract/index-status.ts';
import type { IndexSample, IndexView } from '../../server/contract/index-status.ts';
import { useChoice } from '../data/address.ts';
import { useIsOld } from '../data/age.tsx';
import { api } from '../data/api.ts';
import { IndexFeedContext } from '../data/index-feed.ts';
import { TabFilter } from '../ui/filters.tsx';
import { formatCount, formatSpan } from '../ui/format.ts';
import { Loaded } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { Clock } from '../ui/time.tsx';
import { Chart } from './chart.tsx';
import type { Plot } from './chart.tsx';
import { drainWords, formatRate, lagWords, paramsOf } from './figures.ts';
import { pointsOf } from './history.ts';
import type { Point } from './history.ts';

const SPANS = { '5m': 300_000, '15m': 900_000, '1h': SAMPLES_KEPT_MS };
const SPAN_NAMES = Object.keys(SPANS) as (keyof typeof SPANS)[];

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

function Key({ dashed }: { dashed?: boolean }): ReactNode {
  const look = dashed ? 'border-dashed border-ink' : 'border-accent';
  return <span aria-hidden className={`mr-1.5 inline-block w-4 border-t-2 align-middle ${look}`} />;
}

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
    show: ({ backlog, oldestMs }) => (backlog ? formatSpan(oldestMs) : 'Nothing queued'),
    ofBacklog: true,
    format: formatSpan,
  },
  {
    title: 'Rates',
    plot: { ...counts, lines: 2, floor: 2 },
    lines: [({ outRate }) => outRate, ({ inRate }) => inRate],
    show: ({ inRate, outRate }) => (
      <>
        <Key dashed />
        {formatRate(inRate)} in&emsp;
        <Key />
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
    format: formatSpan,
  },
];

const LAG: Figure = {
  title: 'Lag behind the log',
  plot: times,
  lines: [({ lagMs }) => lagMs],
  show: ({ lagMs }) => lagWords(lagMs),
  format: formatSpan,
};

interface Window {
  points: Point[];
  from: number;
  to: number;
}

interface FigureProps extends Window {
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

function FigureChart({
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
          {peak > 0 && <p>Peak {format(peak)}</p>}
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

/** The stored samples, and then what the watch has brought since. */
function useSamples(index: IndexView, stored: IndexSample[] | undefined): IndexSample[] {
  const [heard, setHeard] = useState<IndexSample[]>([index]);
  if (index.at > (heard.at(-1)?.at ?? '')) {
    const oldest = Date.parse(index.at) - SAMPLES_KEPT_MS;
    setHeard([...heard.filter(({ at }) => Date.parse(at) > oldest), index]);
  }
  return useMemo(() => [...(stored ?? []), ...heard], [stored, heard]);
}

export function IndexCharts({ index }: { index: IndexView }): ReactNode {
  const input = { params: paramsOf(index) };
  const query = useQuery({
    queryKey: ['getIndexSamples', input, index.uid],
    queryFn: ({ signal }) => api.getIndexSamples({ ...input, signal }),
    // Nothing adds to the samples while the page is away.
    gcTime: 0,
  });
  const samples = useSamples(index, query.data?.samples);
  const to = Math.max(Date.parse(index.at), Date.parse(use(IndexFeedContext).at) || 0);
  const reach =
    Date.parse(query.data?.at ?? '') - Date.parse(query.data?.samples[0]?.at ?? '') || 0;
  const span =
    useChoice('span', SPAN_NAMES) ?? SPAN_NAMES.find((name) => SPANS[name] > reach) ?? '1h';
  const from = to - SPANS[span];
  const points = useMemo(() => pointsOf(samples, from, to), [samples, from, to]);

  const [pointedAt, setPointedAt] = useState<number>();
  const pointed =
    pointedAt === undefined ? undefined : points.findLast(([at]) => at <= pointedAt * 1000);
  const shown = pointedAt === undefined ? index : (pointed?.[1] ?? null);
  const shownAt = pointedAt === undefined ? to : pointedAt * 1000;
  // A log that is not read may never have been, however lately that was noticed.
  const since = index.lagMs === null ? 0 : Date.parse(index.unprotected?.since ?? '');
  const blindFrom = index.unprotected ? since : Infinity;
  const figures = index.lagMs === null ? FIGURES : [...FIGURES, LAG];
  const old = useIsOld();
  const moment = pointedAt === undefined ? old && to : pointedAt * 1000;
  return (
    <Panel
      title="Index work"
      aside={
        <div className="flex flex-wrap items-center gap-x-3">
          {moment && (
            <p className="text-xs text-muted">
              As of <Clock at={new Date(moment).toISOString()} />
            </p>
          )}
          <TabFilter
            param="span"
            label="Time shown"
            current={span}
            tabs={SPAN_NAMES.map((value) => ({ value, label: value }))}
          />
        </div>
      }
    >
      <Loaded query={query} what="the last hour">
        {() => (
          <div
            className={`grid gap-px overflow-hidden rounded-b-lg bg-line md:grid-cols-2 ${old ? 'grayscale' : ''}`}
          >
            {figures.map((figure) => (
              <FigureChart
                key={figure.title}
                {...{ figure, points, from, to, shown, shownAt, blindFrom }}
                onPoint={setPointedAt}
              />
            ))}
          </div>
        )}
      </Loaded>
    </Panel>
  );
}

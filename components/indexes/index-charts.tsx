import { useQuery } from '@tanstack/react-query';
import { use, useMemo, useState } from 'react';
import type { ReactNode } from 'react';
import { SAMPLES_KEPT_MS, indexParams } from '../../server/contract/indexes/status.ts';
import type { IndexSample, IndexView } from '../../server/contract/indexes/status.ts';
import { useChoice } from '../data/address.ts';
import { useIsOld } from '../data/age.tsx';
import { api } from '../data/api.ts';
import { IndexFeedContext } from '../data/index-feed.ts';
import { TabFilter } from '../ui/filters.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { Clock } from '../ui/time.tsx';
import { FigureChart, figuresOf } from './figure-chart.tsx';
import { pointsOf } from './history.ts';

const SPANS = { '5m': 300_000, '15m': 900_000, '1h': SAMPLES_KEPT_MS };
const SPAN_NAMES = Object.keys(SPANS) as (keyof typeof SPANS)[];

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
  const input = { params: indexParams(index) };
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
  const figures = figuresOf(index.lagMs !== null);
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

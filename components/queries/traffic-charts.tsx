import { useMemo, useState } from 'react';
import type { ReactNode } from 'react';
import { useIsOld } from '../data/age.tsx';
import { useChoice } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { useRead } from '../data/use-read.ts';
import { Chart, LineKey } from '../ui/chart.tsx';
import type { Plot } from '../ui/chart.tsx';
import { TabFilter } from '../ui/filters.tsx';
import { formatRate, formatTook } from '../ui/format.ts';
import { MoreLink } from '../ui/links.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { Clock } from '../ui/time.tsx';
import { WINDOW_MS } from '../../server/contract/queries/requests.ts';
import { stepsOf } from './steps.ts';
import type { Step, Traffic } from './steps.ts';

const SPANS = ['15m', '1h', '1d'] as const;

export function useSpan(): (typeof SPANS)[number] {
  return useChoice('last', SPANS) ?? '15m';
}

const compact = new Intl.NumberFormat('en', { notation: 'compact' });
const rates: Plot = { lines: 1, tick: (rate) => compact.format(rate), floor: 1 };

const FIGURES: {
  title: string;
  plot: Plot;
  lines: (keyof Step)[];
  show: (step: Step) => ReactNode;
}[] = [
  { title: 'Requests', plot: rates, lines: ['rate'], show: ({ rate }) => formatRate(rate) },
  {
    title: 'Errors',
    plot: rates,
    lines: ['errorRate'],
    show: ({ errorRate }) => formatRate(errorRate),
  },
  {
    title: 'Latency',
    plot: { lines: 2, tick: (ms) => (ms ? formatTook(ms).replace(' ', '') : '0'), floor: 5 },
    lines: ['p50Ms', 'p99Ms'],
    show: ({ p50Ms, p99Ms }) =>
      p50Ms === null || p99Ms === null ? (
        'No request'
      ) : (
        <>
          <LineKey />
          p50 {formatTook(p50Ms)}&emsp;
          <LineKey dashed />
          p99 {formatTook(p99Ms)}
        </>
      ),
  },
];

function Charts({ traffic }: { traffic: Traffic }): ReactNode {
  const steps = useMemo(() => stepsOf(traffic), [traffic]);
  const [pointedAt, onPoint] = useState<number>();
  const shown = steps.findLast(({ at }) => at <= (pointedAt ?? Infinity));
  const old = useIsOld();
  const lines = useMemo(
    () =>
      FIGURES.map(({ lines }): [number[], ...(number | null)[][]] => [
        steps.map(({ at }) => at),
        ...lines.map((line) => steps.map((step) => step[line])),
      ]),
    [steps],
  );
  return (
    <div
      className={`grid gap-px overflow-hidden rounded-b-lg bg-line lg:grid-cols-3 ${old ? 'grayscale' : ''}`}
    >
      {FIGURES.map(({ title, plot, show }, place) => (
        <div key={title} role="group" aria-label={title} className="min-w-0 bg-surface pt-3 pb-2">
          <div className="px-4 pb-1 tabular-nums">
            <div className="flex justify-between gap-3 text-xs text-muted">
              <h3>{title}</h3>
              {shown && (old || pointedAt !== undefined) && (
                <Clock at={new Date(shown.at * 1000).toISOString()} />
              )}
            </div>
            <p data-figure className="text-base font-semibold">
              {shown ? show(shown) : 'Not known'}
            </p>
          </div>
          <Chart
            plot={plot}
            label={`${title} over time`}
            data={lines[place] ?? [[]]}
            from={Date.parse(traffic.from) / 1000}
            to={Date.parse(traffic.to) / 1000}
            onPoint={onPoint}
          />
        </div>
      ))}
    </div>
  );
}

interface Props {
  of: { space?: string; name?: string; replica?: string };
  /** Adds a link to the Queries page. */
  more?: boolean;
}

export function TrafficCharts({ of, more = false }: Props): ReactNode {
  const last = useSpan();
  const query = useRead(
    'getTraffic',
    { params: { cluster: useCluster().name }, query: { ...of, last } },
    { everyMs: WINDOW_MS, keepPrevious: true },
  );
  return (
    <Panel
      title="Traffic"
      aside={
        <div className="flex items-center gap-3">
          {more && (
            <MoreLink path="/queries/" filters={of}>
              Queries
            </MoreLink>
          )}
          <TabFilter
            param="last"
            label="Time shown"
            current={last}
            tabs={SPANS.map((value) => ({ value, label: value }))}
          />
        </div>
      }
    >
      <Loaded query={query} what="the traffic">
        {(traffic) => <Charts traffic={traffic} />}
      </Loaded>
    </Panel>
  );
}

import type { ReactNode } from 'react';
import type { GraphName } from '../../server/contract/names.ts';
import { WINDOW_MS } from '../../server/contract/queries/requests.ts';
import type { DigestView, SlowRequestView } from '../../server/contract/queries/requests.ts';
import { DIGEST_ORDERS } from '../../server/contract/routes/queries.ts';
import { useChoice } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged, useRead } from '../data/use-read.ts';
import { SelectFilter } from '../ui/filters.tsx';
import { formatBytes, formatCount, formatTook } from '../ui/format.ts';
import { ReplicaLink } from '../ui/links.tsx';
import { Empty } from '../ui/loaded.tsx';
import { onePage } from '../ui/paged-list.tsx';
import { ACTION_COLUMN, PagedTable } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { Clock } from '../ui/time.tsx';
import { BlockDigest, REQUEST_COLUMNS } from './request-cells.tsx';
import { useSpan } from './traffic-charts.tsx';

const FIGURE = 'w-16 text-right! whitespace-nowrap';
const ORDER_WORDS: Record<string, string> = {
  count: 'By count',
  errors: 'By errors',
  meanMs: 'By mean time',
  bytes: 'By bytes',
};

const DIGEST_COLUMNS: Column<DigestView>[] = [
  ...REQUEST_COLUMNS,
  { name: 'Count', className: FIGURE, cell: ({ count }) => formatCount(count) },
  {
    name: 'Errors',
    className: FIGURE,
    cell: ({ errors }) => (
      <span className={errors ? 'font-semibold' : 'text-muted'}>{formatCount(errors)}</span>
    ),
  },
  { name: 'Total', className: FIGURE, cell: ({ totalMs }) => formatTook(totalMs) },
  { name: 'p50', className: FIGURE, cell: ({ p50Ms }) => formatTook(p50Ms) },
  { name: 'p99', className: FIGURE, cell: ({ p99Ms }) => formatTook(p99Ms) },
  { name: 'Bytes', className: FIGURE, cell: ({ bytes }) => formatBytes(bytes) },
  { ...ACTION_COLUMN, className: 'w-20', cell: (request) => <BlockDigest request={request} /> },
];

export function DigestOrder(): ReactNode {
  return (
    <SelectFilter
      param="sort"
      label="Order"
      any="By total time"
      choices={Object.keys(ORDER_WORDS)}
      wordsFor={(order) => ORDER_WORDS[order] ?? order}
    />
  );
}

export function Digests({ graph }: { graph: GraphName | undefined }): ReactNode {
  const filter = { ...graph, last: useSpan(), sort: useChoice('sort', DIGEST_ORDERS) };
  const query = useRead(
    'listDigests',
    { params: { cluster: useCluster().name }, query: filter },
    { everyMs: WINDOW_MS, keepPrevious: true },
  );
  const { items = [], total = 0 } = query.data ?? {};
  return (
    <>
      <div className="card">
        <PagedTable
          paged={onePage(query, filter)}
          what="the digests"
          keyOf={({ digest, graph, caller }) => `${digest}${graph} ${caller}`}
          columns={DIGEST_COLUMNS}
          empty={
            <Empty title={`No request has ended in the last ${filter.last}`}>
              Only those that go through a gateway are seen.
            </Empty>
          }
        />
      </div>
      {total > items.length && (
        <p className="text-muted">
          The first {items.length} of {formatCount(total)}.
        </p>
      )}
    </>
  );
}

const SLOW_COLUMNS: Column<SlowRequestView>[] = [
  ...REQUEST_COLUMNS,
  { name: 'Took', className: FIGURE, cell: ({ ms }) => formatTook(ms) },
  {
    name: 'Answer',
    className: 'w-36 min-w-28 wrap-anywhere',
    cell: ({ status, stoppedBy }) =>
      stoppedBy ? `Stopped by ${stoppedBy}` : (status ?? 'Its caller had left'),
  },
  {
    name: 'Replica',
    className: 'w-28',
    cell: ({ replica }) => replica && <ReplicaLink id={replica} />,
  },
  { name: 'Ended', className: 'w-32 text-xs text-muted', cell: ({ at }) => <Clock at={at} /> },
];

export function SlowLog({ graph }: { graph: GraphName | undefined }): ReactNode {
  const paged = usePaged(
    'listSlowRequests',
    { params: { cluster: useCluster().name }, query: graph },
    50,
    { everyMs: WINDOW_MS, inAddress: true },
  );
  return (
    <div className="card">
      <PagedTable
        paged={paged}
        what="the slow requests"
        keyOf={({ id }) => String(id)}
        columns={SLOW_COLUMNS}
        empty={<Empty title="No request has taken a second in the last day" />}
        unchanging
      />
    </div>
  );
}

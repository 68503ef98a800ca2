import { CircleStop } from 'lucide-react';
import type { ReactNode } from 'react';
import type { OpenRequestView } from '../../server/contract/queries/requests.ts';
import type { RouteInput } from '../../server/contract/routes.ts';
import { OperatorOnly } from '../access/role.tsx';
import { api } from '../data/api.ts';
import { useCluster } from '../data/cluster.ts';
import { useRead } from '../data/use-read.ts';
import { Button } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';

import { countOf, formatLatency } from '../ui/format.ts';
import { ReplicaLink } from '../ui/links.tsx';
import { AllClear, Empty } from '../ui/loaded.tsx';
import { onePage } from '../ui/paged-list.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { ACTION_COLUMN, PagedTable } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { useAction } from '../ui/use-action.ts';
import { BlockDigest, REQUEST_COLUMNS } from './request-cells.tsx';

const POLL_MS = 1000;

function Stop({ request: { id, stoppable } }: { request: OpenRequestView }): ReactNode {
  const params = { cluster: useCluster().name, id };
  const stop = useAction(
    () => api.stopRequest({ params }),
    (_, { message }) => message,
  );
  return (
    <Button icon={CircleStop} disabled={!stoppable || stop.isPending} onClick={() => stop.mutate()}>
      Stop
    </Button>
  );
}

const COLUMNS: Column<OpenRequestView>[] = [
  ...REQUEST_COLUMNS,
  {
    name: 'Age',
    className: 'w-20 text-right! whitespace-nowrap',
    cell: ({ ageMs }) => formatLatency(ageMs),
  },
  { name: 'State', className: 'w-30', cell: ({ state }) => <StateBadge state={state} /> },
  {
    name: 'Replica',
    className: 'w-28',
    cell: ({ replica }) => replica && <ReplicaLink id={replica} />,
  },
  {
    ...ACTION_COLUMN,
    cell: (request) => (
      <OperatorOnly>
        <div className="flex justify-end gap-1">
          <BlockDigest request={request} />
          <Stop request={request} />
        </div>
      </OperatorOnly>
    ),
  },
];

export function OpenRequests({
  filter,
}: {
  filter: RouteInput<'listOpenRequests'>['query'];
}): ReactNode {
  const query = useRead(
    'listOpenRequests',
    { params: { cluster: useCluster().name }, query: filter },
    { everyMs: POLL_MS, forget: true },
  );
  const { items = [], unheard = [], unlisted = 0 } = query.data ?? {};
  return (
    <>
      {unheard.length > 0 && (
        <Callout tone="warn" title={`What is open at ${unheard.join(', ')} is not known`} />
      )}
      <div className="card">
        <PagedTable
          paged={onePage(query, filter)}
          what="the open requests"
          keyOf={({ id }) => id}
          columns={COLUMNS}
          empty={
            unheard.length || unlisted ? (
              <Empty title="None is known" />
            ) : (
              <AllClear>No request is open</AllClear>
            )
          }
        />
      </div>
      {unlisted > 0 && (
        <p className="text-muted">
          Not listed: {countOf(unlisted, 'younger request')}, of any graph.
        </p>
      )}
      {items.some(({ state }) => state === 'abandoned') && (
        <p className="text-muted">
          An abandoned request was stopped, or its caller has left, but its server is still at work
          on it.
        </p>
      )}
    </>
  );
}

import type { ReactNode } from 'react';
import type { GatewayView } from '../../server/contract/views.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged } from '../data/use-read.ts';
import { CopyButton } from '../ui/copy.tsx';
import { Empty } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { PagedTable } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { Ago } from '../ui/time.tsx';
import { Forget } from './forget.tsx';
import { Vital } from './vitals.tsx';

const COLUMNS: Column<GatewayView>[] = [
  {
    name: 'Gateway',
    className: 'w-40 whitespace-nowrap',
    cell: ({ id }) => <span className="font-medium">{id}</span>,
  },
  {
    name: 'State',
    className: 'w-28',
    cell: ({ presence }) => <StateBadge state={presence === 'live' ? 'live' : 'lost'} />,
  },
  { name: 'Since', className: 'w-24 text-muted', cell: ({ since }) => <Ago at={since} /> },
  {
    name: 'Address for graph clients',
    cell: ({ id, url, presence }) => (
      <div className="flex items-center gap-2">
        <code className="text-xs">{url}</code>
        {presence === 'live' ? (
          <CopyButton text={url} what={`the address of ${id}`} />
        ) : (
          <Forget member="gateway" id={id} />
        )}
      </div>
    ),
  },
  { name: 'Watch', className: 'w-36', cell: (gateway) => <Vital of={gateway} show="watch" /> },
  {
    name: 'Lag',
    className: 'w-20 whitespace-nowrap',
    cell: (gateway) => <Vital of={gateway} show="lag" />,
  },
  {
    name: 'Reconnects',
    className: 'w-24',
    cell: (gateway) => <Vital of={gateway} show="reconnects" />,
  },
];

export function Gateways(): ReactNode {
  const paged = usePaged('listGateways', { params: { cluster: useCluster().name } }, 10);
  return (
    <Panel title="Gateways">
      <PagedTable
        paged={paged}
        what="the gateways"
        keyOf={({ id }) => id}
        columns={COLUMNS}
        empty={
          <Empty title="No gateway has joined">
            Without one, a client can reach a replica before its graph is ready there.
          </Empty>
        }
      />
    </Panel>
  );
}

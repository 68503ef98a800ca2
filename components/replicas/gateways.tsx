import type { ReactNode } from 'react';
import type { GatewayView } from '../../server/contract/state/views.ts';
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
import { useGatewayTrafficColumns } from './traffic-figures.tsx';
import { VITAL_COLUMNS } from './vitals.tsx';

const COLUMNS: Column<GatewayView>[] = [
  {
    name: 'Gateway',
    className: 'whitespace-nowrap',
    cell: ({ id }) => <span className="font-medium">{id}</span>,
  },
  {
    name: 'State',
    className: 'w-22',
    cell: ({ presence }) => <StateBadge state={presence === 'live' ? 'live' : 'lost'} />,
  },
  {
    name: 'Since',
    className: 'w-20 text-muted max-2xl:hidden',
    cell: ({ since }) => <Ago at={since} />,
  },
  {
    name: 'Address for graph clients',
    cell: ({ id, url, presence }) => (
      <div className="-my-1 flex items-center gap-1">
        <code title={url} className="max-w-52 truncate text-xs">
          {url}
        </code>
        {presence === 'live' ? (
          <CopyButton text={url} what={`the address of ${id}`} />
        ) : (
          <Forget member="gateway" id={id} />
        )}
      </div>
    ),
  },
];

export function Gateways(): ReactNode {
  const paged = usePaged('listGateways', { params: { cluster: useCluster().name } }, 10);
  const traffic = useGatewayTrafficColumns();
  return (
    <Panel title="Gateways">
      <PagedTable
        paged={paged}
        what="the gateways"
        keyOf={({ id }) => id}
        columns={[...COLUMNS, ...traffic, ...VITAL_COLUMNS]}
        empty={
          <Empty title="No gateway has joined">
            Without one, a client can reach a replica before its graph is ready there.
          </Empty>
        }
      />
    </Panel>
  );
}

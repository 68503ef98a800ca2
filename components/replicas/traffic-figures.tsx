import type { UseQueryResult } from '@tanstack/react-query';
import { CircleX, Hourglass } from 'lucide-react';
import type { ReactNode } from 'react';
import { limits } from '../../server/contract/limits.ts';
import type { Page } from '../../server/contract/api/route.ts';
import type { Traffic } from '../../server/contract/traffic.ts';
import type { GatewayView, ReplicaView } from '../../server/contract/state/views.ts';
import { useIsOld } from '../data/age.tsx';
import { useCluster } from '../data/cluster.ts';
import { useLatestVitals } from '../data/live.tsx';
import { useRead } from '../data/use-read.ts';
import { formatCount } from '../ui/format.ts';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { Absent, Panel } from '../ui/panel.tsx';
import { fixedRows } from '../ui/steady-rows.ts';
import { Table } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { IDLE, trafficTo } from './traffic.ts';
import type { Load } from './traffic.ts';

const FIGURES = {
  requestsPerSecond: ['Requests/s', 'Over the last few seconds'],
  errorsPerSecond: ['Errors/s', 'Requests that ended with a status of 5xx'],
  open: ['Open', 'Requests that are under way'],
  sessions: ['Sessions', 'Gremlin sessions, which stay on their replica'],
  sockets: ['Sockets', 'Open Gremlin WebSockets'],
  held: ['Held', 'Requests that wait for their graph to be ready'],
} as const;
type Figure = keyof typeof FIGURES;

const ALARMS = {
  errorsPerSecond: { icon: CircleX, colour: 'text-bad' },
  held: { icon: Hourglass, colour: 'text-warn' },
};

function Value({ figure, value }: { figure: Figure; value: number | undefined }): ReactNode {
  // A rate that is not current would pass for traffic that still flows.
  if (useIsOld() || value === undefined) return <Absent />;
  if (!value) return <span className="text-muted">0</span>;
  const words = value < 10 ? String(Math.ceil(value * 10) / 10) : formatCount(Math.round(value));
  if (figure !== 'errorsPerSecond' && figure !== 'held') return words;
  const { icon: Icon, colour } = ALARMS[figure];
  return (
    <span className={`inline-flex items-center gap-1 align-top font-medium ${colour}`}>
      <Icon /> {words}
    </span>
  );
}

function column<T>(figure: Figure, cell: (item: T) => ReactNode): Column<T> {
  const [name, meaning] = FIGURES[figure];
  const heading = <span title={meaning}>{name}</span>;
  return { name, heading, className: 'w-20 text-right! whitespace-nowrap', cell };
}

function useGateways(): UseQueryResult<Page<GatewayView>> {
  return useRead('listGateways', {
    params: { cluster: useCluster().name },
    query: { limit: limits.pageSize },
  });
}

/** What each gateway that is live said at its last heartbeat. */
function useTraffic(): Map<string, Traffic> {
  const gateways = useGateways();
  const latest = useLatestVitals();
  return new Map(
    gateways.data?.items.flatMap((gateway) => {
      const traffic = gateway.presence === 'live' && latest('gateway', gateway)?.traffic;
      return traffic ? [[gateway.id, traffic] as const] : [];
    }),
  );
}

export function useReplicaTrafficColumns(): Column<ReplicaView>[] {
  const gateways = [...useTraffic().values()];
  return (['requestsPerSecond', 'errorsPerSecond', 'open', 'held'] as const).map((figure) =>
    column(figure, ({ id }) => <Value figure={figure} value={trafficTo(id, gateways)?.[figure]} />),
  );
}

export function useGatewayTrafficColumns(): Column<GatewayView>[] {
  const traffic = useTraffic();
  return (['requestsPerSecond', 'errorsPerSecond', 'sockets', 'held'] as const).map((figure) =>
    column(figure, ({ id }) => <Value figure={figure} value={traffic.get(id)?.[figure]} />),
  );
}

type Share = Load & { gateway: string };

const SHARE_COLUMNS: Column<Share>[] = [
  { name: 'Gateway', className: 'font-medium! whitespace-nowrap', cell: ({ gateway }) => gateway },
  ...(['requestsPerSecond', 'errorsPerSecond', 'open', 'sessions', 'held'] as const).map((figure) =>
    column<Share>(figure, (share) => <Value figure={figure} value={share[figure]} />),
  ),
];

export function ReplicaTrafficPanel({ replica }: { replica: string }): ReactNode {
  const shares = [...useTraffic()].map(([gateway, traffic]) => ({
    gateway,
    ...(trafficTo(replica, [traffic]) ?? IDLE),
  }));
  return (
    <Panel title="Traffic from gateways">
      <Loaded query={useGateways()} what="the traffic">
        {() =>
          shares.length ? (
            <Table
              what="the traffic"
              columns={SHARE_COLUMNS}
              rows={fixedRows(shares, ({ gateway }) => gateway)}
            />
          ) : (
            <Empty title="No live gateway has reported its traffic" />
          )
        }
      </Loaded>
    </Panel>
  );
}

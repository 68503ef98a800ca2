import type { ReactNode } from 'react';
import type { GatewayView, ReplicaView } from '../../server/contract/state/views.ts';
import { useLatestVitals } from '../data/live.tsx';
import { formatCount, formatLatency } from '../ui/format.ts';
import { Absent } from '../ui/panel.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import type { Column } from '../ui/table.tsx';

interface Props {
  of: ReplicaView | GatewayView;
  show: 'watch' | 'lag' | 'reconnects';
}

/** One figure from a member's last heartbeat. Of a silent member, that says nothing about its watch now. */
export function Vital({ of: member, show }: Props): ReactNode {
  const vitals = useLatestVitals()('bindings' in member ? 'replica' : 'gateway', member);
  if (!vitals) return <Absent />;
  if (show === 'reconnects') return formatCount(vitals.reconnects);
  if (member.presence === 'silent') return <Absent />;
  if (show === 'lag') return formatLatency(vitals.lagMs);
  return <StateBadge state={vitals.connected ? 'connected' : 'disconnected'} />;
}

export const VITAL_COLUMNS: Column<Props['of']>[] = [
  { name: 'Watch', className: 'w-34 pl-5!', cell: (member) => <Vital of={member} show="watch" /> },
  {
    name: 'Lag',
    className: 'w-18 whitespace-nowrap',
    cell: (member) => <Vital of={member} show="lag" />,
  },
  {
    name: 'Reconnects',
    className: 'w-24',
    cell: (member) => <Vital of={member} show="reconnects" />,
  },
];

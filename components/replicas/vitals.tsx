import type { ReactNode } from 'react';
import type { GatewayView, ReplicaView } from '../../server/contract/views.ts';
import { useVitals } from '../data/live.tsx';
import { formatCount, formatLatency } from '../ui/format.ts';
import { Absent } from '../ui/panel.tsx';
import { StateBadge } from '../ui/state-badge.tsx';

interface Props {
  of: ReplicaView | GatewayView;
  show: 'watch' | 'lag' | 'reconnects';
}

/** One figure from a member's last heartbeat. Of a silent member, that says nothing about its watch now. */
export function Vital({ of: member, show }: Props): ReactNode {
  const vitals = useVitals('bindings' in member ? 'replica' : 'gateway', member);
  if (!vitals) return <Absent />;
  if (show === 'reconnects') return formatCount(vitals.reconnects);
  if (member.presence === 'silent') return <Absent />;
  if (show === 'lag') return formatLatency(vitals.lagMs);
  return <StateBadge state={vitals.connected ? 'connected' : 'disconnected'} />;
}

import type { ReplicaTraffic, Traffic } from '../contract/traffic.ts';
import type { Context } from './context.ts';

export function trafficOf({ holds, meter, mirror, router }: Context, sockets: number): Traffic {
  const replicas = new Map<string, ReplicaTraffic>();
  for (const replica of mirror.state.replicaList()) {
    const idle = { requestsPerSecond: 0, errorsPerSecond: 0, open: 0, sessions: 0 };
    replicas.set(replica.id, { id: replica.id, ...idle, held: holds.countFor(replica) });
  }
  for (const upstream of router.upstreams) {
    const sum = replicas.get(upstream.replica);
    if (!sum) continue;
    const { requestsPerSecond, errorsPerSecond } = upstream.meter.rates();
    sum.requestsPerSecond += requestsPerSecond;
    sum.errorsPerSecond += errorsPerSecond;
    sum.open += upstream.inFlight;
    sum.sessions += upstream.sessions;
  }
  return { ...meter.rates(), held: holds.count, sockets, replicas: [...replicas.values()] };
}

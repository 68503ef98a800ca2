import type { ReplicaTraffic, Traffic } from '../../server/contract/traffic.ts';

export type Load = Omit<ReplicaTraffic, 'id'>;

export const IDLE: Load = {
  requestsPerSecond: 0,
  errorsPerSecond: 0,
  open: 0,
  sessions: 0,
  held: 0,
};

/** What the gateways together send to a replica. Undefined when none has said. */
export function trafficTo(replica: string, gateways: Traffic[]): Load | undefined {
  if (!gateways.length) return undefined;
  const sum = { ...IDLE };
  for (const share of gateways.flatMap(({ replicas }) => replicas)) {
    if (share.id !== replica) continue;
    for (const figure of Object.keys(sum) as (keyof Load)[]) sum[figure] += share[figure];
  }
  return sum;
}

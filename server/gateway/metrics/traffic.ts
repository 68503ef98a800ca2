import type { ReplicaTraffic, Traffic } from '../../contract/traffic.ts';
import { MOST_WANTED } from '../../contract/traffic.ts';
import type { Context } from '../context.ts';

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
  // A caller's own spelling may be no graph's name.
  const wanted = holds.wanted().flatMap((asked) => {
    const graph = mirror.state.graphNamed(asked);
    return graph ? { space: graph.space, name: graph.name } : [];
  });
  return {
    ...{ ...meter.rates(), held: holds.count, sockets, replicas: [...replicas.values()] },
    ...(wanted.length > 0 && { wanted: wanted.slice(0, MOST_WANTED) }),
  };
}

function add<T extends object>(sum: T, more: T): void {
  for (const key in more) {
    const [own, other] = [sum[key], more[key]];
    if (typeof own === 'number' && typeof other === 'number')
      Object.assign(sum, { [key]: own + other });
  }
}

/** The traffic of several workers, as one gateway's. */
export function sumOf(parts: readonly Traffic[]): Traffic {
  const sum: Traffic = {
    requestsPerSecond: 0,
    errorsPerSecond: 0,
    held: 0,
    sockets: 0,
    replicas: [],
  };
  for (const part of parts) {
    add(sum, part);
    if (part.wanted) sum.wanted = [...(sum.wanted ?? []), ...part.wanted].slice(0, MOST_WANTED);
    for (const replica of part.replicas) {
      const known = sum.replicas.find(({ id }) => id === replica.id);
      if (known) add(known, replica);
      else sum.replicas.push({ ...replica });
    }
  }
  return sum;
}

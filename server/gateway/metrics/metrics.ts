import { Gauge } from 'prom-client';
import type { Registry } from 'prom-client';
import { readings } from '../../runtime/readings.ts';
import type { Tasks } from '../changes/tasks.ts';
import type { Context } from '../context.ts';
import type { Table } from '../table/fence.ts';
import type { TableSaver } from '../table/saved-table.ts';
import { RequestTally } from './request-tally.ts';

const PREFIX = 'graphwarden_gateway_';

/** `status` is undefined for a request whose caller left, or whose answer was cut. */
export type Measure = (kind: string, status: number | undefined, seconds: number) => void;

export function registerTableMetrics(registry: Registry, mirror: Table, saver: TableSaver): void {
  const { gauge, counter } = readings(registry, PREFIX);
  gauge('graphs', 'Graphs in the routing table.', () => mirror.state.graphs.size);
  gauge('watch_connected', '1 while the table is current.', () => Number(mirror.health.connected));
  gauge(
    'watch_revision',
    'The revision of the table.',
    () => mirror.health.position?.revision ?? 0,
  );
  counter(
    'watch_reconnects_total',
    'Times that the watch came back.',
    () => mirror.health.reconnects,
  );
  counter(
    'table_save_failures_total',
    'Times that the table could not be saved.',
    () => saver.failures,
  );
}

export function registerPoolMetrics(
  registry: Registry,
  pool: { serving: number; restarts: number },
): void {
  const { gauge, counter } = readings(registry, PREFIX);
  gauge('workers', 'Workers that take connections, where there are several.', () => pool.serving);
  counter('worker_restarts_total', 'Workers that were started again.', () => pool.restarts);
}

export function registerFrontMetrics(
  registry: Registry,
  { holds, meter, mirror, router }: Context,
  tasks: Tasks,
  sockets: () => number,
): Measure {
  const registers = [registry];
  const { gauge } = readings(registry, PREFIX);
  const byReplica = (name: string, help: string, read: (address: string) => number): void => {
    const collect = (): void => {
      metric.reset();
      for (const { id: replica, url, gremlinUrl } of mirror.state.replicaList()) {
        metric.set({ replica, port: 'rest' }, read(url));
        if (gremlinUrl) metric.set({ replica, port: 'gremlin' }, read(gremlinUrl));
      }
    };
    const labelNames = ['replica', 'port'];
    const metric = new Gauge({ name: PREFIX + name, help, labelNames, registers, collect });
  };

  gauge(
    'held_requests',
    'Requests that wait for a replica or for their operation.',
    () => holds.count,
  );
  gauge('held_bytes', 'The bytes of body that they hold in memory.', () => holds.bytes);
  gauge('sockets', "Clients' WebSockets.", sockets);
  gauge('sessions', 'Gremlin sessions that exist on a replica.', () =>
    [...router.upstreams].reduce((sum, { sessions }) => sum + sessions, 0),
  );
  gauge('followed_tasks', 'Schema tasks whose end is awaited.', () => tasks.count);
  byReplica('in_flight', 'Calls that a replica has yet to answer.', (at) => router.inFlight(at));
  byReplica('reachable', '0 while a replica gets no traffic because it does not answer.', (at) =>
    Number(router.reachable(at)),
  );

  const tally = new RequestTally(registry, PREFIX);
  return (kind, status, seconds) => {
    tally.count(kind, status, seconds);
    meter.count(status !== undefined && status >= 500);
  };
}

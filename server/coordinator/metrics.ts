import type { FastifyInstance } from 'fastify';
import { Counter, Gauge, Histogram } from 'prom-client';
import type { Registry } from 'prom-client';
import { finding } from '../contract/finding.ts';
import { replicaState, stateOfReplica } from '../contract/replica.ts';
import type { Vitals } from '../contract/replica.ts';
import type { ClusterState } from '../contract/state/state.ts';
import { SEVERITY } from './alerts/condition.ts';
import type { AlertSender } from './alerts/delivery/sender.ts';
import { tally } from './census/census.ts';
import type { Context } from './context.ts';
import type { WatchHub } from './watch/hub.ts';

const PREFIX = 'graphwarden_coordinator_';

type Labels = Record<string, string>;
type Sample = [labels: Labels, value: number];

function counted(counts: Record<string, number>, labels: Labels): Sample[] {
  return Object.entries(counts).map(([state, count]) => [{ ...labels, state }, count]);
}

/** Everything is read from memory, so a scrape works while the database is away. */
export function exposeCoordinator(
  registry: Registry,
  { ledger, leases }: Context,
  hub: WatchHub,
  senders: readonly AlertSender[],
): void {
  const expose =
    (Metric: typeof Gauge | typeof Counter) =>
    (name: string, help: string, labelNames: string[], read: () => Sample[]): void => {
      const collect = (): void => {
        metric.reset();
        for (const [labels, value] of read()) metric.labels(labels).inc(value);
      };
      const metric = new Metric({
        name: PREFIX + name,
        help,
        labelNames,
        registers: [registry],
        collect,
      });
    };
  const [gauge, counter] = [expose(Gauge), expose(Counter)];
  const perCluster = (read: (cluster: string, state: ClusterState) => Sample[]) => (): Sample[] =>
    [...ledger.clusters].flatMap(([cluster, state]) => read(cluster, state));

  gauge(
    'graphs',
    'Graphs, by state.',
    ['cluster', 'state'],
    perCluster((cluster) => counted(ledger.census(cluster).graphs, { cluster })),
  );
  gauge(
    'bindings',
    'Bindings of published graphs, by state.',
    ['cluster', 'replica', 'state'],
    perCluster((cluster, state) =>
      state
        .replicaList()
        .flatMap(({ id }) =>
          counted(ledger.census(cluster).bindingsOn(id), { cluster, replica: id }),
        ),
    ),
  );
  gauge(
    'replicas',
    'Replicas, by state.',
    ['cluster', 'state'],
    perCluster((cluster, state) =>
      counted(tally(replicaState.options, state.replicaList().map(stateOfReplica)), { cluster }),
    ),
  );
  gauge(
    'gateways',
    'Gateways, by state.',
    ['cluster', 'state'],
    perCluster((cluster, { gateways }) => {
      const found = [...gateways.values()].map(({ presence }) =>
        presence === 'live' ? 'live' : 'lost',
      );
      return counted(tally(['live', 'lost'], found), { cluster });
    }),
  );
  gauge(
    'open_alerts',
    'Open alerts, silenced ones included.',
    ['cluster', 'kind', 'severity'],
    perCluster((cluster, { alerts }) => {
      const open = [...alerts.values()].filter(({ resolvedAt }) => resolvedAt === null);
      return finding.shape.kind.options.map((kind) => [
        { cluster, kind, severity: SEVERITY[kind] },
        open.filter((alert) => alert.kind === kind).length,
      ]);
    }),
  );

  const member = ['cluster', 'role', 'id'];
  const perMember = (read: (vitals: Vitals) => number): (() => Sample[]) =>
    perCluster((cluster, state) =>
      leases.vitalsIn(state).map((one) => [{ cluster, role: one.role, id: one.id }, read(one)]),
    );
  gauge(
    'watch_connected',
    'Whether its watch was connected at its last heartbeat.',
    member,
    perMember(({ connected }) => Number(connected)),
  );
  gauge(
    'watch_lag_seconds',
    'The age of the oldest event that it had not seen then.',
    member,
    perMember(({ lagMs }) => lagMs / 1000),
  );
  counter(
    'watch_reconnects_total',
    'Times that its watch came back since it started.',
    member,
    perMember(({ reconnects }) => reconnects),
  );
  gauge(
    'heartbeat_age_seconds',
    'The time since its last heartbeat.',
    member,
    perMember(({ seenAt }) => Math.max(0, leases.now() - Date.parse(seenAt)) / 1000),
  );

  gauge('watchers', 'Open watches.', [], () => [[{}, hub.size]]);
  gauge('revision', 'The revision of the state.', [], () => [[{}, ledger.position.revision]]);
  gauge('state_age_seconds', "The time since the state was known to be the database's.", [], () => [
    [{}, ledger.ageMs / 1000],
  ]);

  const perSender = (read: (sender: AlertSender) => number) => (): Sample[] =>
    senders.map((sender) => [{ destination: sender.destination.name }, read(sender)]);
  const to = ['destination'];
  counter(
    'deliveries_total',
    'Calls that a destination took.',
    to,
    perSender(({ calls }) => calls.sent),
  );
  counter(
    'delivery_failures_total',
    'Calls that a destination did not take.',
    to,
    perSender(({ calls }) => calls.failed),
  );
  gauge(
    'deliveries_pending',
    'Alerts that a destination has yet to be told of.',
    to,
    perSender(({ pending }) => pending),
  );
  gauge(
    'delivery_leader',
    '1 on the coordinator that sends to it.',
    to,
    perSender(({ leads }) => Number(leads)),
  );
}

/** Labels hold a route's pattern, never the path that was asked for. */
export function measureRequests(app: FastifyInstance, registry: Registry): void {
  const requests = new Counter({
    name: `${PREFIX}requests_total`,
    help: 'Answered requests, by the pattern of their route.',
    labelNames: ['method', 'route', 'status'],
    registers: [registry],
  });
  const durations = new Histogram({
    name: `${PREFIX}request_duration_seconds`,
    help: 'The time to answer a request, with the waiting that it asked for.',
    labelNames: ['method', 'route'],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers: [registry],
  });
  app.addHook('onResponse', ({ method, routeOptions }, reply, done) => {
    const route = routeOptions.url ?? 'unknown';
    requests.inc({ method, route, status: reply.statusCode });
    durations.observe({ method, route }, reply.elapsedTime / 1000);
    done();
  });
}

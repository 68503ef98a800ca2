import { timing } from '../../contract/limits.ts';
import { BUILT_IN, engineNamed } from '../../engines/list.ts';
import type { Args, ClusterPlan, Env } from './plan.ts';

/** A number is that port, or any free one for 0. A replica would like the port that it had before. */
export type PortWish = number | { ofReplica: string };

export interface PartPlan {
  name: string;
  /** The command and its flags, without those for listening. */
  args: Args;
  /** By flag. They are claimed before the first start, so that the part keeps them when it is started again. */
  ports: Record<string, PortWish>;
  /** Whether it listens where `up` was told to, and with its certificate. The others stay on loopback. */
  exposed: boolean;
  env: Env;
  /** The replica that it speaks for. `up` waits until that has joined. */
  replica?: string;
  /** What `up` calls its address, if that is one for the user. */
  shownAs?: string;
  /** How long it may spend on open work at a stop. */
  drainMs?: number;
}

/** What a cluster's parts are told of the rest of `up`. */
export interface Site {
  coordinatorUrl: string;
  dataDir: string;
  embeddedDatabase: boolean;
  /** Holds the cluster's agent token. */
  token: Env;
}

export const GATEWAY = 'gateway';
const BUILT_IN_SERVERS = ['server-1', 'server-2', 'server-3'];

function lacksOpenSearch({ engine, hasOpenSearch }: ClusterPlan): boolean {
  return engineNamed(engine)?.indexedBy === 'engine' && !hasOpenSearch;
}

/** The processes that a cluster needs. */
export function partsOf(cluster: ClusterPlan, site: Site): PartPlan[] {
  const { engine, stock, tuning, secrets } = cluster;
  const common = ['--cluster', cluster.name];
  const member = ['--coordinator', site.coordinatorUrl, ...common];
  let metricsPorts = 0;
  const nextMetricsPort = (): number => cluster.metricsPort && cluster.metricsPort + metricsPorts++;
  // Nobody can scrape a port that was left to chance.
  const metricsOnly = (): Pick<PartPlan, 'ports' | 'exposed'> => ({
    ports: { '--port': nextMetricsPort() },
    exposed: cluster.metricsPort !== 0,
  });

  const parts: PartPlan[] = [
    {
      name: GATEWAY,
      drainMs: cluster.drainMs,
      args: [
        ...['gateway', ...member, '--engine', engine, '--id', GATEWAY],
        ...['--data-dir', site.dataDir, ...(tuning.gateway ?? [])],
      ],
      ports: { '--port': cluster.gatewayPort, '--metrics-port': nextMetricsPort() },
      exposed: true,
      env: site.token,
      shownAs: 'Gateway',
    },
  ];

  if (stock) {
    const agent = ['agent', ...member, '--engine', engine, ...stock.serverArgs, ...stock.loginArgs];
    for (const { server, replica } of stock.agents) {
      parts.push({
        name: `agent of ${replica ?? server}`,
        args: [...agent, '--for', server],
        ...metricsOnly(),
        env: { ...site.token, ...secrets.engine },
        replica,
      });
    }
  }

  if (engineNamed(engine)?.indexedBy && !lacksOpenSearch(cluster)) {
    const source = stock ? ['--engine', engine, ...stock.loginArgs] : [];
    // The embedded database sends no notifications, so there the poll is what a direct write waits for.
    const poll = site.embeddedDatabase ? ['--poll', '100ms'] : [];
    parts.push({
      name: 'indexer',
      args: [
        'indexer',
        ...common,
        '--id',
        'indexer',
        ...source,
        ...poll,
        ...(tuning.indexer ?? []),
      ],
      ...metricsOnly(),
      env: { ...secrets.engine, ...secrets.openSearch },
    });
  }

  if (cluster.shieldPort !== undefined) {
    parts.push({
      name: 'shield',
      args: ['shield', ...common, ...(tuning.shield ?? [])],
      ports: { '--port': cluster.shieldPort, '--metrics-port': nextMetricsPort() },
      exposed: true,
      env: { ...secrets.openSearch, ...secrets.shield },
      shownAs: 'Shield',
      drainMs: timing.shieldDrainMs,
    });
  }

  for (const id of engine === BUILT_IN ? BUILT_IN_SERVERS : []) {
    parts.push({
      name: id,
      args: ['server', ...member, '--id', id, ...(tuning.server ?? [])],
      ports: { '--port': { ofReplica: id } },
      exposed: false,
      env: { ...site.token, ...secrets.openSearch },
      replica: id,
    });
  }
  return parts;
}

/** What a cluster goes without, and how to give it that. */
export function gapsOf(cluster: ClusterPlan): string[] {
  return lacksOpenSearch(cluster)
    ? [
        "No indexer runs, so mixed indexes are neither checked nor repaired. Give their OpenSearch's address in GRAPHWARDEN_OPENSEARCH_URL, or under opensearch in a configuration file.",
      ]
    : [];
}

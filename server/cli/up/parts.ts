import { BUILT_IN } from './plan.ts';
import type { Args, ClusterPlan, Env } from './plan.ts';

/** A number is that port, or any free one for 0. A replica would like the port that it had before. */
export type PortWish = number | { ofReplica: string };

export interface PartPlan {
  name: string;
  /** The command and its flags, without the ports. */
  args: Args;
  /** By flag. They are claimed before the first start, so that the part keeps them when it is started again. */
  ports: Record<string, PortWish>;
  env: Env;
  /** The replica that it speaks for. `up` waits until that has joined. */
  replica?: string;
  /** What `up` calls its address, if that is one for the user. */
  shownAs?: string;
}

/** What the clusters of one `up` share. */
export interface Site {
  coordinatorUrl: string;
  dataDir: string;
  embeddedDatabase: boolean;
  everyPartArgs: Args;
}

export const GATEWAY = 'gateway';
const BUILT_IN_SERVERS = ['server-1', 'server-2', 'server-3'];

/** The processes that a cluster needs. */
export function partsOf(cluster: ClusterPlan, site: Site): PartPlan[] {
  const { engine, stock, env } = cluster;
  const common = ['--cluster', cluster.name, ...site.everyPartArgs];
  const member = ['--coordinator', site.coordinatorUrl, ...common];
  let metricsPorts = 0;
  const nextMetricsPort = (): number => cluster.metricsPort && cluster.metricsPort + metricsPorts++;

  const parts: PartPlan[] = [
    {
      name: GATEWAY,
      args: ['gateway', ...member, '--engine', engine, '--id', GATEWAY, '--data-dir', site.dataDir],
      ports: { '--port': cluster.gatewayPort, '--metrics-port': nextMetricsPort() },
      env,
      shownAs: 'Gateway',
    },
  ];

  if (stock) {
    const agent = ['agent', ...member, '--engine', engine, ...stock.serverArgs, ...stock.loginArgs];
    for (const { id, url } of stock.withAgent) {
      parts.push({
        name: `agent of ${id}`,
        args: [...agent, '--for', url],
        ports: { '--port': nextMetricsPort() },
        env,
        replica: id,
      });
    }
  }

  if (engine === BUILT_IN) {
    // The embedded database sends no notifications, so there the poll is what a direct write waits for.
    const poll = site.embeddedDatabase ? ['--poll', '100ms'] : [];
    parts.push({
      name: 'indexer',
      args: ['indexer', ...common, '--id', 'indexer', ...poll],
      ports: { '--port': nextMetricsPort() },
      env,
    });
    for (const id of BUILT_IN_SERVERS) {
      parts.push({
        name: id,
        args: ['server', ...member, '--id', id],
        ports: { '--port': { ofReplica: id } },
        env,
        replica: id,
      });
    }
  }
  return parts;
}

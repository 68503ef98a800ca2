import { join } from 'node:path';
import { settingsIn } from '../../contract/cluster.ts';
import { idOfServer } from '../../contract/names.ts';
import { BUILT_IN } from '../../engines/list.ts';
import { UsageError } from '../../runtime/errors.ts';
import { coordinatorOptions } from '../commands/coordinator.ts';
import { gatewayCommand } from '../commands/gateway.ts';
import { isLookedUp } from '../dns/flags.ts';
import { isAmong, WITH_GREMLIN_PORT } from '../engines.ts';
import { listenSettings } from '../listen-flags.ts';
import { databaseUrl, DEFAULT_DATA_DIR } from '../options.ts';
import { serverSettings } from '../server-flags.ts';
import { argsOf, flagged } from './args.ts';
import type { ClusterFlags, SiteFlags, UpFlags } from './options.ts';
import type { ClusterPlan, StockPlan, UpPlan } from './plan.ts';
import { portClashes } from './port-clashes.ts';

function stockOf(flags: ClusterFlags): StockPlan | undefined {
  if (flags.engine === BUILT_IN) return undefined;
  const servers = serverSettings(flags);
  // Under DNS the master has a name of its own, which leads to one of the addresses.
  const master = flags.server.some(isLookedUp) ? undefined : flags.master;
  const stranger = [master, ...flags.withoutAgent].find(
    (url) => url && !flags.server.includes(url),
  );
  if (stranger)
    throw new UsageError(`${stranger} is not among the servers. Name it with --server too.`);
  return {
    servers,
    agents: flags.server
      .filter((server) => !flags.withoutAgent.includes(server))
      .map((server) => ({ server, replica: isLookedUp(server) ? undefined : idOfServer(server) })),
    serverArgs: [
      ...flagged('--server', ...flags.server),
      ...flagged('--dns-server', ...(flags.dnsServer ?? [])),
      ...(isAmong(WITH_GREMLIN_PORT, flags.engine)
        ? flagged('--gremlin-port', ...flags.gremlinPort)
        : []),
      ...flagged('--master', flags.master),
    ],
    loginArgs: [
      ...flagged('--username', flags.username),
      ...flagged('--password-file', flags.passwordFile),
    ],
  };
}

/** By the gateway's flags in `tuned`, or their defaults. */
export function drainMsOf(tuned: object): number {
  const { stopDelay, stopGrace } = {
    ...gatewayCommand().opts<{ stopDelay: number; stopGrace: number }>(),
    ...tuned,
  };
  return stopDelay + stopGrace;
}

export function clusterPlan(flags: ClusterFlags, hasOpenSearch: boolean): ClusterPlan {
  const { engine, gatewayPort, metricsPort, shieldPort } = flags;
  if (shieldPort !== undefined && !hasOpenSearch)
    throw new UsageError(
      '--shield-port needs the address of the index in GRAPHWARDEN_OPENSEARCH_URL.',
    );
  return {
    name: flags.cluster,
    engine,
    settings: settingsIn(flags),
    gatewayPort,
    drainMs: drainMsOf({}),
    shieldPort,
    metricsPort,
    sample: flags.sample && engine === BUILT_IN,
    stock: stockOf(flags),
    hasOpenSearch,
    tuning: {},
    secrets: {},
  };
}

/** `folder` names the default data folder, so that a trial's graphs do not show up beside a real cluster's. */
export function sitePlan(
  flags: SiteFlags,
  folder: string,
): Omit<UpPlan, 'clusters' | 'databaseUrl'> {
  const { port, host, advertise, allowHost, tlsCert, tlsKey } = flags;
  listenSettings(flags);
  if (advertise?.includes('://'))
    throw new UsageError('The parts of up have several ports, so --advertise takes a host alone.');
  return {
    dataDir: flags.dataDir ?? join(DEFAULT_DATA_DIR, folder),
    listen: { host, advertise, allowHost, tlsCert, tlsKey },
    env: {},
    coordinator: { port, args: argsOf(coordinatorOptions(), flags), env: {} },
  };
}

export function ambientDatabaseUrl(): string | undefined {
  return process.env.DATABASE_URL ? databaseUrl() : undefined;
}

export function planOfFlags(flags: UpFlags): UpPlan {
  const plan = {
    ...sitePlan(flags, flags.engine),
    databaseUrl: ambientDatabaseUrl(),
    clusters: [clusterPlan(flags, Boolean(process.env.GRAPHWARDEN_OPENSEARCH_URL))],
  };
  const [clash] = portClashes(plan);
  if (clash) throw new UsageError(`This command ${clash.rule}.`);
  return plan;
}

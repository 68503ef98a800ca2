import { join } from 'node:path';
import { Command, Option } from 'commander';
import { clusterSettings, DEFAULT_SETTINGS } from '../../contract/cluster.ts';
import type { ClusterSettings } from '../../contract/cluster.ts';
import { formatDuration } from '../../contract/duration.ts';
import { StartError } from '../../runtime/errors.ts';
import { stockAdmins } from '../engines.ts';
import {
  address,
  allowHostOption,
  clusterOption,
  databaseUrl,
  dataDirOption,
  DEFAULT_DATA_DIR,
  DEFAULT_PORT,
  listOption,
  portOption,
} from '../options.ts';
import { stopSignal } from '../run-part.ts';
import { serverOptions, serverSettings } from '../server-flags.ts';
import type { ServerFlags } from '../server-flags.ts';
import { BUILT_IN, flagged } from '../up/plan.ts';
import type { StockPlan, UpPlan } from '../up/plan.ts';
import { up } from '../up/up.ts';
import { coordinatorOptions } from './coordinator.ts';

interface Flags extends ServerFlags, ClusterSettings {
  cluster: string;
  engine: string;
  port: number;
  gatewayPort: number;
  metricsPort: number;
  dataDir?: string;
  sample: boolean;
  withoutAgent: string[];
  allowHost: string[];
  lease: number;
  keepEvents: number;
  publicUrl?: string;
  alertRepeat: number;
  alertBacklog: number;
}

function stockOf(flags: Flags): StockPlan | undefined {
  if (flags.engine === BUILT_IN) {
    if (flags.server.length)
      throw new StartError(
        '--server names a stock server, so it needs --engine, as in --engine hugegraph.',
      );
    if (flags.observe)
      throw new StartError(
        '--observe is for existing clusters, so it needs --engine and --server.',
      );
    return undefined;
  }
  const servers = serverSettings(flags);
  const stranger = [flags.master, ...flags.withoutAgent].find(
    (url) => url && !flags.server.includes(url),
  );
  if (stranger)
    throw new StartError(`${stranger} is not among the servers. Name it with --server too.`);
  return {
    servers,
    withAgent: servers.filter(({ url }) => !flags.withoutAgent.includes(url)),
    serverArgs: [
      ...flagged('--server', ...flags.server),
      ...flagged('--gremlin-port', ...flags.gremlinPort),
      ...flagged('--master', flags.master),
    ],
    loginArgs: [
      ...flagged('--username', flags.username),
      ...flagged('--password-file', flags.passwordFile),
    ],
  };
}

function planOf(flags: Flags): UpPlan {
  const { engine, port, gatewayPort, metricsPort, observe, routeToUnknown, routing, markers } =
    flags;
  if (port !== 0 && port === gatewayPort)
    throw new StartError('--port and --gateway-port must differ.');
  return {
    dataDir: flags.dataDir ?? join(DEFAULT_DATA_DIR, engine),
    databaseUrl: process.env.DATABASE_URL ? databaseUrl() : undefined,
    coordinator: {
      port,
      args: [
        ...['--lease', formatDuration(flags.lease), '--keep-events', flags.keepEvents],
        ...['--alert-repeat', formatDuration(flags.alertRepeat)],
        ...['--alert-backlog', formatDuration(flags.alertBacklog)],
        ...flagged('--public-url', flags.publicUrl),
      ],
      env: {},
    },
    everyPartArgs: flagged('--allow-host', ...flags.allowHost),
    clusters: [
      {
        name: flags.cluster,
        engine,
        settings: { observe, routeToUnknown, routing, markers },
        gatewayPort,
        metricsPort,
        sample: flags.sample && engine === BUILT_IN,
        stock: stockOf(flags),
        env: {},
      },
    ],
  };
}

export function upCommand(): Command {
  const { routing, markers } = clusterSettings.shape;
  const options = [
    portOption('--port <port>', 'the port of the dashboard and the API', DEFAULT_PORT),
    portOption('--gateway-port <port>', 'where graph clients connect', DEFAULT_PORT + 1),
    portOption(
      '--metrics-port <port>',
      "the gateway's metrics, with the indexer's or the agents' on the ports after it",
      0,
    ),
    dataDirOption().default(undefined),
    clusterOption(),
    new Option('--no-sample', 'make no sample graph at the first start'),
    new Option('--engine <name>', 'the built-in cluster, or the engine of --server')
      .choices([BUILT_IN, ...Object.keys(stockAdmins)])
      .default(BUILT_IN),
    ...serverOptions(),
    listOption(
      '--without-agent <url>',
      'a --server whose agent runs elsewhere, or that has none',
      address,
    ),
    new Option('--observe', 'show and alert, but change nothing').default(false),
    new Option('--route-to-unknown', 'send traffic to servers that have no agent').default(false),
    new Option('--routing <mode>', 'pinned keeps each graph on one replica')
      .choices(routing.options)
      .default(DEFAULT_SETTINGS.routing),
    new Option('--markers <graphs>', 'the graphs in which a schema refresh may write a marker key')
      .choices(markers.options)
      .default(DEFAULT_SETTINGS.markers),
    ...coordinatorOptions(),
    allowHostOption(),
  ];
  const command = new Command('up').description(
    'Run every part, with a built-in cluster or in front of a stock one, and restart what dies',
  );
  for (const option of options) command.addOption(option);
  return command.action(async (flags: Flags) => {
    await up(planOf(flags), stopSignal());
    process.exit(0);
  });
}

import cluster from 'node:cluster';
import { hostname } from 'node:os';
import { Command } from 'commander';
import { BUILT_IN, ENGINES } from '../../engines/list.ts';
import { loadRole } from '../../engines/roles.ts';
import { engineOption } from '../engines.ts';
import { listenSettings, withListenOptions } from '../listen-flags.ts';
import type { ListenFlags } from '../listen-flags.ts';
import { withGatewayVerbs } from '../operate/gateways.ts';
import {
  clusterOption,
  coordinatorOption,
  countOption,
  dataDirOption,
  durationOption,
  idOption,
  portOption,
} from '../options.ts';
import { runPart } from '../run-part.ts';
import { readToken, tokenFileOption } from '../token-flags.ts';
import type { TokenFlags } from '../token-flags.ts';

interface Flags extends ListenFlags, TokenFlags {
  coordinator: string[];
  cluster: string;
  engine: string;
  id?: string;
  metricsPort: number;
  dataDir: string;
  workers: number;
  hold: number;
  sendTimeout: number;
  stopDelay: number;
  stopGrace: number;
}

/** For telling the coordinator and saving the table, once requests have ended. */
const LEAVING_MS = 8000;

/** It is the same after a restart, so the gateway finds its table and is not reported as lost. */
function defaultId(port: number): string {
  return `${
    hostname()
      .replace(/[^\w.-]|^[_.-]+/g, '')
      .slice(0, 90) || 'gateway'
  }:${port}`;
}

export function gatewayCommand(): Command {
  return withListenOptions(withGatewayVerbs(new Command('gateway')))
    .description("Take graph clients' requests, and send each to a replica that is ready for it")
    .addOption(coordinatorOption())
    .addOption(clusterOption())
    .addOption(engineOption("the cluster's engine", ENGINES).default(BUILT_IN))
    .addOption(idOption("this gateway's own name in the cluster (default: host:port)"))
    .addOption(portOption('--port <port>', 'where graph clients connect', 7401))
    .addOption(portOption('--metrics-port <port>', 'for /healthz, /readyz and /metrics', 7402))
    .addOption(dataDirOption())
    .addOption(
      countOption('--workers <count>', 'processes that serve clients, each on one core', 1, 64),
    )
    .addOption(
      durationOption(
        '--hold <duration>',
        'how long a request may wait for a ready replica',
        '30s',
        '100ms',
        '5m',
      ),
    )
    .addOption(
      durationOption(
        '--send-timeout <duration>',
        'how long a client may need to send a request, or take none of its answer',
        '1m',
        '1s',
        '1h',
      ),
    )
    .addOption(
      durationOption(
        '--stop-delay <duration>',
        'how long new connections are still taken after SIGTERM',
        '0s',
        '0s',
        '5m',
      ),
    )
    .addOption(
      durationOption(
        '--stop-grace <duration>',
        'how long open requests and sessions then have to end',
        '10s',
        '1s',
        '1h',
      ),
    )
    .addOption(tokenFileOption())
    .action(({ coordinator, id, hold, sendTimeout, stopDelay, stopGrace, ...flags }: Flags) =>
      runPart(
        'gateway',
        async ({ signal, log }) => {
          const protocol = await loadRole(flags.engine, 'protocol');
          if (cluster.isWorker && flags.workers > 1) {
            const { startWorker } = await import('../../gateway/workers/worker.ts');
            return startWorker(protocol, log.child({ pid: process.pid }), signal);
          }
          const { startGateway } = await import('../../gateway/gateway.ts');
          const settings = {
            ...flags,
            ...listenSettings(flags),
            token: readToken(flags),
            id: id ?? defaultId(flags.port),
            protocol,
            coordinators: coordinator,
            holdMs: hold,
            sendTimeoutMs: sendTimeout,
            stopDelayMs: stopDelay,
            stopGraceMs: stopGrace,
          };
          return startGateway(settings, log, signal);
        },
        stopDelay + stopGrace + LEAVING_MS,
      ),
    );
}

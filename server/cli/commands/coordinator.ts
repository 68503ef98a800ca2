import { setFlagsFromString } from 'node:v8';
import { Command, Option } from 'commander';
import { listenSettings, withListenOptions } from '../listen-flags.ts';
import type { ListenFlags } from '../listen-flags.ts';
import {
  address,
  checkedBy,
  countOption,
  databaseUrl,
  DEFAULT_PORT,
  durationOption,
  portOption,
  withOptions,
} from '../options.ts';
import { runPart } from '../run-part.ts';
import { suppliedTokens } from '../supplied-tokens.ts';
import { tokensOfUp } from '../up/own-tokens.ts';
import { version } from '../version.ts';

interface Flags extends ListenFlags {
  lease: number;
  keepEvents: number;
  eventRetention: number;
  sampleRetention: number;
  alertRetention: number;
  dropRetention: number;
  restartGrace: number;
  publicUrl?: string;
  alertRepeat: number;
  alertBacklog: number;
  tokensFile?: string;
  rateLimit: number;
  auditRetention: number;
}

/** The options that `up` takes too, and passes on. */
export function coordinatorOptions(): Option[] {
  return [
    durationOption(
      '--lease <duration>',
      'how long a replica or gateway may be silent before it is lost',
      '10s',
      '3s',
      '5m',
    ),
    countOption('--keep-events <count>', 'how many events the history holds', 500_000, 1e9),
    durationOption(
      '--event-retention <duration>',
      'how long events are kept',
      '30d',
      '1s',
      '3650d',
    ),
    durationOption(
      '--sample-retention <duration>',
      "how long the samples of indexes' backlogs are kept",
      '1h',
      '1s',
      '1d',
    ),
    durationOption(
      '--alert-retention <duration>',
      'how long resolved alerts are kept',
      '30d',
      '1s',
      '3650d',
    ),
    durationOption(
      '--drop-retention <duration>',
      'how long a dropped graph is remembered, so that nothing of it comes back',
      '1d',
      '1m',
      '3650d',
    ),
    durationOption(
      '--restart-grace <duration>',
      'how long a replica may take to start, or to come back from a planned stop, before it is an alert',
      '10m',
      '1s',
      '1d',
    ),
    new Option('--public-url <url>', 'where people open the dashboard, for the links in alerts')
      .argParser(checkedBy(address))
      .env('GRAPHWARDEN_PUBLIC_URL'),
    durationOption(
      '--alert-repeat <duration>',
      'how often the heartbeat is sent, and Alertmanager is told again of open alerts',
      '1m',
      '1s',
      '1h',
    ),
    durationOption(
      '--alert-backlog <duration>',
      'how long index work may wait before it is an alert',
      '2m',
      '1s',
      '7d',
    ),
    new Option(
      '--tokens-file <file>',
      'holds NAME:ROLE[:CLUSTER]=SECRET for each supplied token, unless GRAPHWARDEN_TOKENS does',
    ),
    countOption(
      '--rate-limit <count>',
      "the requests a second of each token; an agent's gets ten times as many",
      2000,
      1e9,
    ),
    durationOption(
      '--audit-retention <duration>',
      'how long the audit trail keeps an entry',
      '365d',
      '1m',
      '3650d',
    ),
  ];
}

export function coordinatorCommand(): Command {
  const command = withListenOptions(new Command('coordinator'))
    .description('Run a coordinator: the API, the watch and the dashboard, on DATABASE_URL')
    .addOption(portOption('--port <port>', 'the port of the API and the dashboard', DEFAULT_PORT));
  return withOptions(command, coordinatorOptions()).action((flags: Flags) =>
    runPart('coordinator', async ({ signal, log }) => {
      const { startCoordinator } = await import('../../coordinator/coordinator.ts');
      const { destinationsIn } = await import('../../coordinator/alerts/delivery/destinations.ts');
      // The state is most of the heap, and V8 would let the garbage beside it grow to three times as much.
      setFlagsFromString('--heap-growing-percent=50');
      const { publicUrl } = flags;
      const listener = listenSettings(flags);
      return startCoordinator(
        {
          ...listener,
          allowedHosts: [
            ...listener.allowedHosts,
            ...(publicUrl ? [new URL(publicUrl).hostname] : []),
          ],
          leaseMs: flags.lease,
          restartGraceMs: flags.restartGrace,
          retention: {
            events: flags.keepEvents,
            eventMs: flags.eventRetention,
            sampleMs: flags.sampleRetention,
            alertMs: flags.alertRetention,
            dropMs: flags.dropRetention,
          },
          databaseUrl: databaseUrl(),
          dashboardUrl: process.env.GRAPHWARDEN_DASHBOARD_URL,
          publicUrl,
          destinations: destinationsIn(process.env),
          alertRepeatMs: flags.alertRepeat,
          oldBacklogMs: flags.alertBacklog,
          suppliedTokens: suppliedTokens(flags.tokensFile),
          runTokens: tokensOfUp(),
          rateLimit: flags.rateLimit,
          auditRetentionMs: flags.auditRetention,
          version,
          log,
        },
        signal,
      );
    }),
  );
}

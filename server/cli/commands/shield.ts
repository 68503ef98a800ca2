import { Command } from 'commander';
import { UsageError } from '../../runtime/errors.ts';
import { SHIELD_USERNAME, titlesOf, WITH_SHIELD } from '../engines.ts';
import { listenSettings, withListenOptions } from '../listen-flags.ts';
import type { ListenFlags } from '../listen-flags.ts';
import { clusterOption, databaseUrl, durationOption, portOption } from '../options.ts';
import { runPart } from '../run-part.ts';

interface Flags extends ListenFlags {
  cluster: string;
  metricsPort: number;
  queueTimeout: number;
}

export function shieldCommand(): Command {
  return withListenOptions(new Command('shield'))
    .description(
      `Stand between ${titlesOf(WITH_SHIELD)} and the search engine at GRAPHWARDEN_OPENSEARCH_URL, and queue the writes to deferred indexes in the database at DATABASE_URL`,
    )
    .addOption(clusterOption())
    .addOption(portOption('--port <port>', 'what index.[X].hostname names', 7404))
    .addOption(portOption('--metrics-port <port>', 'for /healthz, /readyz and /metrics', 7405))
    .addOption(
      durationOption(
        '--queue-timeout <duration>',
        'how long a write waits for a database that has gone silent',
        '3s',
        '100ms',
        '1m',
      ),
    )
    .action((flags: Flags) =>
      runPart('shield', async ({ signal, log }) => {
        const { startShield } = await import('../../shield/shield.ts');
        const { openSearchSettings } = await import('../opensearch-settings.ts');
        const search = openSearchSettings(process.env);
        if (!search)
          throw new UsageError(
            'Set GRAPHWARDEN_OPENSEARCH_URL to the search engine that the servers use now.',
          );
        const username = process.env.GRAPHWARDEN_SHIELD_USERNAME || SHIELD_USERNAME;
        const password = process.env.GRAPHWARDEN_SHIELD_PASSWORD;
        const settings = {
          ...listenSettings(flags),
          cluster: flags.cluster,
          metricsPort: flags.metricsPort,
          queueTimeoutMs: flags.queueTimeout,
          databaseUrl: databaseUrl(),
          credentials: password ? { username, password } : undefined,
          search,
        };
        return startShield(settings, log, signal);
      }),
    );
}

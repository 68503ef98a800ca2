import { Command } from 'commander';
import { StartError, UsageError } from '../../runtime/errors.ts';
import { configOption, givenFlags } from '../config/option.ts';
import { engineOption, STOCK } from '../engines.ts';
import { EXIT } from '../exit-codes.ts';
import { durationOption, withOptions } from '../options.ts';
import { serverOptions } from '../server-flags.ts';
import type { ServerFlags } from '../server-flags.ts';
import { print, printable } from '../terminal.ts';
import { examine } from '../doctor/examine.ts';
import type { Outcome } from '../doctor/examine.ts';

interface Flags extends Omit<ServerFlags, 'engine'> {
  engine?: string;
  config?: string;
  cluster?: string;
  timeout: number;
  json?: true;
}

async function examineFile(
  path: string,
  only: string | undefined,
  timeoutMs: number,
): Promise<Outcome> {
  const { readStockClusters } = await import('../config/stock-clusters.ts');
  const all = await Promise.all(
    (await readStockClusters(path, only)).map(async (flags) => {
      // A name that cannot be looked up must not cost the reports of the other clusters.
      const outcome = await examine(flags, timeoutMs).catch((error: unknown): Outcome => {
        if (!(error instanceof StartError)) throw error;
        return {
          data: { healthy: false, error: error.message },
          lines: [printable(error.message)],
        };
      });
      return { ...outcome, name: flags.cluster, engine: flags.engine };
    }),
  );
  return {
    data: {
      healthy: all.every(({ data }) => data.healthy),
      clusters: Object.fromEntries(all.map(({ name, data }) => [name, data])),
    },
    lines: all
      .flatMap(({ name, engine, lines }) => ['', `== ${name} (${engine})`, ...lines])
      .slice(1),
  };
}

export function doctorCommand(): Command {
  const engineFlag = engineOption('the engine', STOCK);
  const command = new Command('doctor')
    .description(
      'Say what is wrong with a stock cluster, and what to do. It writes nothing and needs no database',
    )
    .addOption(configOption())
    .option('--cluster <name>', 'only this cluster of --config')
    .addOption(engineFlag);
  return withOptions(command, serverOptions())
    .addOption(
      durationOption(
        '--timeout <duration>',
        'when to stop and report what was found',
        '60s',
        '1s',
        '1h',
      ),
    )
    .option('--json', 'print the report as JSON')
    .addHelpText('after', '\nExits with 0 when the cluster is healthy, and with 1 otherwise.')
    .action(async (flags: Flags) => {
      const { engine, config, timeout } = flags;
      let outcome: Outcome;
      if (config !== undefined) {
        const { cluster } = givenFlags<Flags>(command, [engineFlag, ...serverOptions()]);
        outcome = await examineFile(config, cluster, timeout);
      } else if (engine && flags.cluster === undefined) {
        outcome = await examine({ ...flags, engine }, timeout);
      } else {
        throw new UsageError('Give --engine and --server, or --config with or without --cluster.');
      }
      print(...(flags.json ? [JSON.stringify(outcome.data, null, 2)] : outcome.lines));
      process.exitCode = outcome.data.healthy ? EXIT.ok : EXIT.failed;
    });
}

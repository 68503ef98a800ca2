import { Command, Option } from 'commander';
import { withDeadline } from '../../runtime/pause.ts';
import { stockAdmins } from '../engines.ts';
import type { StockEngine } from '../engines.ts';
import { EXIT } from '../exit-codes.ts';
import { durationOption } from '../options.ts';
import { serverOptions } from '../server-flags.ts';
import type { ServerFlags } from '../server-flags.ts';
import { print } from '../terminal.ts';
import { doctor, isHealthy } from './doctor.ts';
import { renderReport } from './render.ts';

interface Flags extends ServerFlags {
  engine: StockEngine;
  timeout: number;
  json?: true;
}

export function doctorCommand(): Command {
  const command = new Command('doctor')
    .description(
      'Say what is wrong with a stock cluster, and what to do. It writes nothing and needs no database',
    )
    .addOption(
      new Option('--engine <name>', 'the engine')
        .choices(Object.keys(stockAdmins))
        .makeOptionMandatory(),
    );
  for (const option of serverOptions()) command.addOption(option);
  return command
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
      const { currentServers } = await import('../dns/roster.ts');
      const adminOf = await stockAdmins[flags.engine]();
      const patients = (await currentServers(flags)).map((settings) => ({
        id: settings.id,
        admin: adminOf(settings),
      }));
      const report = await withDeadline(flags.timeout, undefined, (signal) =>
        doctor(patients, signal),
      );
      const healthy = isHealthy(report);
      print(
        ...(flags.json ? [JSON.stringify({ healthy, ...report }, null, 2)] : renderReport(report)),
      );
      process.exitCode = healthy ? EXIT.ok : EXIT.failed;
    });
}

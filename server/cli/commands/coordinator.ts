import { Command, Option } from 'commander';
import {
  allowHostOption,
  checkedBy,
  databaseUrl,
  DEFAULT_PORT,
  durationOption,
  portOption,
  wholeNumber,
} from '../options.ts';
import { runPart } from '../run-part.ts';
import { version } from '../version.ts';

interface Flags {
  port: number;
  allowHost: string[];
  lease: number;
  keepEvents: number;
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
    new Option('--keep-events <count>', 'how many events the history holds')
      .argParser(checkedBy(wholeNumber(1, 1e9)))
      .default(500_000),
  ];
}

export function coordinatorCommand(): Command {
  const command = new Command('coordinator')
    .description('Run a coordinator: the API, the watch and the dashboard, on DATABASE_URL')
    .addOption(portOption('--port <port>', 'the port of the API and the dashboard', DEFAULT_PORT))
    .addOption(allowHostOption());
  for (const option of coordinatorOptions()) command.addOption(option);
  return command.action((flags: Flags) =>
    runPart('coordinator', async ({ signal, log }) => {
      const { startCoordinator } = await import('../../coordinator/coordinator.ts');
      return startCoordinator(
        {
          port: flags.port,
          allowedHosts: flags.allowHost,
          leaseMs: flags.lease,
          keepEvents: flags.keepEvents,
          databaseUrl: databaseUrl(),
          dashboardUrl: process.env.GRAPHWARDEN_DASHBOARD_URL,
          version,
          log,
        },
        signal,
      );
    }),
  );
}

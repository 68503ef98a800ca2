import { join } from 'node:path';
import { Command } from 'commander';
import { dataDirOption } from '../options.ts';
import { runPart } from '../run-part.ts';

export function databaseCommand(): Command {
  return new Command('database')
    .description('Run the embedded database, as `up` does when DATABASE_URL is not set')
    .addOption(dataDirOption())
    .action(({ dataDir }: { dataDir: string }) =>
      runPart('database', async ({ signal }) => {
        const { startEmbeddedDatabase } = await import('../../store/embedded/embedded.ts');
        return startEmbeddedDatabase(join(dataDir, 'database'), signal);
      }),
    );
}

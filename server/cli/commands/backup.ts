import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { BUILT_IN } from '../../engines/list.ts';
import { UsageError } from '../../runtime/errors.ts';
import { dataDirOption, DEFAULT_DATA_DIR, isTyped } from '../options.ts';
import { print } from '../terminal.ts';

function fileCommand(name: 'backup' | 'restore', description: string): Command {
  const command = new Command(name)
    .description(`${description}: DATABASE_URL, or else the embedded one`)
    .argument('<file>')
    .addOption(dataDirOption().default(join(DEFAULT_DATA_DIR, BUILT_IN)));
  return command.action(async (file: string, { dataDir }: { dataDir: string }) => {
    const embedded = !process.env.DATABASE_URL;
    if (!embedded && isTyped(command, 'dataDir'))
      throw new UsageError('Give --data-dir or DATABASE_URL, and not both.');
    if (embedded && name === 'backup' && !existsSync(join(dataDir, 'database')))
      throw new UsageError(`${dataDir} holds no database. Give --data-dir, or set DATABASE_URL.`);
    const { withDatabase } = await import('../operate/with-database.ts');
    const { readBackup, writeBackup } = await import('../operate/backup-file.ts');
    const copy = name === 'backup' ? writeBackup : readBackup;
    const rows = await withDatabase(dataDir, (database) => copy(database, file));
    print(name === 'backup' ? `Wrote ${rows} rows to ${file}.` : `Restored ${rows} rows.`);
  });
}

export const backupCommand = (): Command =>
  fileCommand('backup', 'Write a file with all that is in the database');

export const restoreCommand = (): Command =>
  fileCommand('restore', 'Put a backup into a new database');

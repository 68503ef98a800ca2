import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { pino } from 'pino';
import { openDatabase } from '../../server/store/open.ts';
import { removeFolder, root, scratchFolder } from './scratch.ts';

const MIGRATIONS = join(root, 'prisma/migrations');

/** It keeps the owner, which PostgreSQL insists on. */
const copy = (from: string, to: string) => promisify(execFile)('cp', ['-Rp', `${from}/.`, to]);

export async function migrateAt(url: string) {
  const log = pino({ enabled: false });
  await (await openDatabase({ url, log }, new AbortController().signal)).close();
}

/**
 * A scratch folder that holds what `make` leaves in one. Making a database takes seconds, so `make` runs
 * once for each `maker` and set of migrations, and the rest are copies.
 */
export async function fromTemplate(maker: string, make: (folder: string) => Promise<void>) {
  const hash = createHash('sha256').update(maker);
  for (const name of readdirSync(MIGRATIONS).filter((name) => !name.includes('.')))
    hash.update(readFileSync(join(MIGRATIONS, name, 'migration.sql')));
  const template = join(root, 'node_modules/.cache/graphwarden/templates', hash.digest('hex'));
  const folder = scratchFolder();
  if (existsSync(template)) return copy(template, folder).then(() => folder);

  await make(folder);
  const draft = `${template}-${crypto.randomUUID()}`;
  mkdirSync(dirname(draft), { recursive: true });
  await copy(folder, draft);
  try {
    renameSync(draft, template);
  } catch {
    removeFolder(draft); // Another test made it meanwhile.
  }
  return folder;
}

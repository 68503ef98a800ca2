import { cpSync, existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { Part } from './part.ts';
import { hasPostgres, queryOnce, startPostgres } from './postgres.ts';
import { removeFolder, root, scratchFolder } from './scratch.ts';

export interface TestDatabase {
  url: string;
  query(text: string, values?: unknown[]): Promise<any[]>;
  stop(): Promise<void>;
}

const TEMPLATE = join(root, 'node_modules/.cache/graphwarden/empty-database');

/** A data folder with an empty embedded database. Making one takes seconds, so it is made once and copied. */
export async function preparedDataDir() {
  if (!existsSync(TEMPLATE)) {
    const draft = `${TEMPLATE}-${process.pid}`;
    mkdirSync(draft, { recursive: true });
    await (await new Part(['database', '--data-dir', draft]).start()).stop();
    try {
      renameSync(draft, TEMPLATE);
    } catch {
      removeFolder(draft); // Another test made it meanwhile.
    }
  }
  const folder = scratchFolder();
  cpSync(TEMPLATE, folder, { recursive: true });
  return folder;
}

export async function startEmbedded() {
  const folder = await preparedDataDir();
  const part = await new Part(['database', '--data-dir', folder]).start();
  return {
    part,
    url: part.url,
    query: (text: string, values?: unknown[]) => queryOnce(part.url, text, values),
    async stop() {
      await part.stop();
      removeFolder(folder);
    },
  };
}

/** The embedded database runs one transaction at a time, which hides locking faults, so it is the second choice. */
export const usesPostgres = hasPostgres && process.env.GRAPHWARDEN_TEST_DATABASE !== 'embedded';

export function startDatabase(): Promise<TestDatabase> {
  return usesPostgres ? startPostgres() : startEmbedded();
}

import { Part } from './part.ts';
import { hasPostgres, queryOnce, startPostgres } from './postgres.ts';
import { removeFolder } from './scratch.ts';
import { fromTemplate, migrateAt } from './template.ts';

export interface TestDatabase {
  url: string;
  query(text: string, values?: unknown[]): Promise<any[]>;
  stop(): Promise<void>;
}

/** A data folder whose embedded database has no graph yet. */
export const preparedDataDir = () =>
  fromTemplate('embedded', async (folder) => {
    const part = await new Part(['database', '--data-dir', folder]).start();
    await migrateAt(part.url);
    await part.stop();
  });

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

import { createReadStream, createWriteStream } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { createGunzip, createGzip } from 'node:zlib';
import { codeOf, messageOf, StartError } from '../../runtime/errors.ts';
import { backUp, restore } from '../../store/backup.ts';
import type { Database } from '../../store/database.ts';

/** An older file of that name stays until the new one is whole and on the disk. */
export async function writeBackup(database: Database, file: string): Promise<number> {
  const draft = `${file}.part`;
  const gzip = createGzip();
  const written = pipeline(gzip, createWriteStream(draft, { mode: 0o600 })).catch(
    (error: unknown) => {
      throw new StartError(`Cannot write ${file}: ${messageOf(error)}`);
    },
  );
  const write = promisify<string, void>(gzip.write.bind(gzip));
  const read = backUp(database, (line) =>
    Promise.race([written, write(`${JSON.stringify(line)}\n`)]),
  ).finally(() => gzip.end());
  try {
    const [rows] = await Promise.all([read, written]);
    const handle = await open(draft, 'r+');
    await handle.sync().finally(() => handle.close());
    await rename(draft, file);
    return rows;
  } catch (error) {
    // There may be no such file, nor even its folder.
    await rm(draft).catch(() => undefined);
    throw error;
  }
}

async function* linesOf(file: string): AsyncGenerator<string> {
  const input = createGunzip();
  const read = pipeline(createReadStream(file), input);
  read.catch(() => undefined);
  try {
    yield* createInterface({ input });
    await read;
  } catch (error) {
    const cause = String(codeOf(error)).startsWith('Z_')
      ? 'it is damaged, or not a backup'
      : messageOf(error);
    throw new StartError(`Cannot read ${file}: ${cause}. Nothing was restored.`);
  }
}

export const readBackup = (database: Database, file: string): Promise<number> =>
  restore(database, linesOf(file));

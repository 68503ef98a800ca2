// PGlite as it comes never syncs a file, and spins for good when a write fails.
import { closeSync, existsSync, fsyncSync, openSync, readdirSync, writeSync } from 'node:fs';
import { rename, rm, statfs } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { StartError } from '../../runtime/errors.ts';

/** Room for two files of its log. With less it would start, and end at the next write, again and again. */
const FREE_MIB = 32;

/** `-F` turns syncing off, and its `fdatasync` does nothing. */
const START = [
  ...PGlite.defaultStartParams.filter((flag) => flag !== '-F'),
  ...['fsync=on', 'wal_sync_method=fsync', 'shared_buffers=16MB'].flatMap((one) => ['-c', one]),
];

/** The parts of Emscripten's file system on Node's that are changed here. */
interface Files {
  realPath(node: unknown): string;
  convertNodeCode(this: void, error: NodeJS.ErrnoException): number;
  stream_ops: { fsync?(stream: { nfd?: number; node: unknown }): number };
}

function syncPath(path: string): void {
  // Windows cannot sync a folder, nor a file that is open only for reading.
  if (process.platform === 'win32') return;
  const descriptor = openSync(path, 'r');
  fsyncSync(descriptor);
  closeSync(descriptor);
}

/** The engine cannot be unwound from here. Its next start recovers, as after a crash. */
function giveUp(folder: string, { code }: NodeJS.ErrnoException): never {
  const cure = code === 'EIO' ? 'Check its disk' : 'Its disk is full: free some space';
  writeSync(2, `The embedded database cannot write to ${folder} (${code}). ${cure}.\n`);
  process.exit(1);
}

class SyncedFiles extends NodeFS {
  override async init(...args: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(...args);
    emscriptenOpts.preRun?.push((module) => {
      const files = (module as unknown as { NODEFS: Files }).NODEFS;
      const { convertNodeCode } = files;
      files.convertNodeCode = (error) =>
        /^(ENOSPC|EDQUOT|EIO)$/.test(error.code ?? '')
          ? giveUp(this.rootDir, error)
          : convertNodeCode(error);
      files.stream_ops.fsync = ({ nfd, node }) => {
        try {
          if (nfd === undefined) syncPath(files.realPath(node));
          else fsyncSync(nfd);
          return 0;
        } catch (error) {
          return giveUp(this.rootDir, error as NodeJS.ErrnoException);
        }
      };
    });
    return { emscriptenOpts };
  }
}

/** A start that is cut off half way leaves no half-made database under the final name. */
async function initialise(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  await rm(draft, { recursive: true, force: true });
  await (await PGlite.create({ fs: new SyncedFiles(draft) })).close();
  for (const name of ['.', ...readdirSync(draft, { recursive: true, encoding: 'utf8' })])
    syncPath(join(draft, name));
  await rename(draft, folder);
  for (const parent of [dirname(folder), dirname(dirname(folder))]) syncPath(parent);
}

/** An engine whose commits are on the disk when they are acknowledged. */
export async function openEngine(folder: string): Promise<PGlite> {
  const { bavail, bsize } = await statfs(dirname(folder));
  if (bavail * bsize < FREE_MIB * 2 ** 20)
    throw new StartError(`The disk of ${folder} is full. The database needs ${FREE_MIB} MiB free.`);
  if (!existsSync(folder)) await initialise(folder);
  return PGlite.create({ fs: new SyncedFiles(folder), startParams: START });
}

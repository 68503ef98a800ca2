import { once } from 'node:events';
import { lstat, mkdir, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { PGlite } from '@electric-sql/pglite';
import { StartError } from '../../runtime/errors.ts';
import { answers, folderId, lockFolder } from '../../runtime/folder-lock.ts';
import type { Running } from '../../runtime/listen.ts';
import { aborted, pause } from '../../runtime/pause.ts';
import { Bridge } from './bridge.ts';
import { openEngine } from './engine.ts';

const SOCKET = '.s.PGSQL.5432';
const LOCK_PATIENCE_MS = 5000;
const VACUUM_MS = 5 * 60_000;

/** A folder that only this user can enter. The data folder's own path may be too long for a socket. */
async function socketFolder(folder: string): Promise<string> {
  const id = await folderId(folder);
  if (process.platform === 'win32') return `//./pipe/${id}`;
  const path = join(tmpdir(), id);
  await mkdir(path, { recursive: true, mode: 0o700 });
  const found = await lstat(path);
  if (!found.isDirectory() || found.uid !== process.getuid?.() || found.mode & 0o077) {
    throw new StartError(
      `${path} must be a folder that only you can enter. Remove it, or set TMPDIR.`,
    );
  }
  return path;
}

const urlOf = (host: string): string =>
  `postgresql://postgres@localhost:5432/postgres?host=${encodeURIComponent(host)}`;

/** PGlite has no background workers, so nothing else reclaims dead rows and old log files, or gathers statistics. */
async function vacuum(engine: PGlite, bridge: Bridge, signal: AbortSignal): Promise<void> {
  for (await pause(VACUUM_MS, signal); !signal.aborted; await pause(VACUUM_MS, signal)) {
    const release = await bridge.lockSession();
    await engine
      .exec('VACUUM (ANALYZE)')
      .then(() => engine.exec('CHECKPOINT'))
      .finally(release);
  }
}

/** Serves the database in `folder` on a private socket, whose address is the same at every start. */
export async function startEmbeddedDatabase(folder: string, signal: AbortSignal): Promise<Running> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await lockFolder(folder, LOCK_PATIENCE_MS);
  const engine = await openEngine(join(folder, 'pglite'));
  const bridge = new Bridge(engine);

  const clients = new Set<Socket>();
  const server = createServer();
  const failed = new Promise<never>((_, reject) => {
    server.on('connection', (socket) => {
      clients.add(socket);
      bridge.serve(socket).then(() => clients.delete(socket), reject);
    });
  });
  const host = await socketFolder(folder);
  if (process.platform !== 'win32') await rm(join(host, SOCKET), { force: true });
  await once(server.listen(`${host}/${SOCKET}`), 'listening');

  async function run(): Promise<void> {
    await Promise.race([failed, Promise.all([aborted(signal), vacuum(engine, bridge, signal)])]);
    server.close();
    for (const socket of clients) socket.destroy();
    await bridge.lockSession();
    await engine.close();
    if (process.platform !== 'win32') await rm(host, { recursive: true, force: true });
  }

  return {
    url: urlOf(host),
    stopped: run(),
  };
}

/** The database in `folder`: the one that another process serves, or else one that lasts until `signal` aborts. */
export async function reachEmbeddedDatabase(folder: string, signal: AbortSignal): Promise<Running> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const host = await socketFolder(folder);
  if (!(await answers(`${host}/${SOCKET}`))) return startEmbeddedDatabase(folder, signal);
  return { url: urlOf(host), stopped: Promise.resolve() };
}

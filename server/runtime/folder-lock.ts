import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { realpath, rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf, StartError } from './errors.ts';
import { pause } from './pause.ts';

/** A name for a folder that is short enough for a socket's address. */
export async function folderId(folder: string): Promise<string> {
  return `graphwarden-${createHash('sha256')
    .update(await realpath(folder))
    .digest('hex')
    .slice(0, 16)}`;
}

export async function answers(address: string): Promise<boolean> {
  const socket = connect(address);
  const connected = await once(socket, 'connect').then(
    () => true,
    () => false,
  );
  socket.destroy();
  return connected;
}

/**
 * Holds `folder` until this process ends. The lock is a listening socket, which the system frees however
 * its holder dies. `patienceMs` allows for a holder that is on its way out.
 */
export async function lockFolder(folder: string, patienceMs: number): Promise<void> {
  const id = await folderId(folder);
  const named: Partial<Record<NodeJS.Platform, string>> = {
    linux: `\0${id}`,
    win32: `\\\\.\\pipe\\${id}`,
  };
  const address = named[process.platform] ?? join(tmpdir(), `${id}.lock`);
  const deadline = performance.now() + patienceMs;
  for (;;) {
    const lock = createServer((socket) => socket.destroy()).unref();
    try {
      await once(lock.listen(address), 'listening');
      return;
    } catch (error) {
      if (codeOf(error) !== 'EADDRINUSE') throw error;
    }
    if (!named[process.platform] && !(await answers(address))) await rm(address, { force: true });
    else if (performance.now() < deadline) await pause(50);
    else {
      throw new StartError(
        `The data folder ${folder} is in use by another Graphwarden. Stop that one, or choose another --data-dir.`,
      );
    }
  }
}

import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const cacheFolder = process.env.GRAPHWARDEN_CACHE ?? join(homedir(), '.cache/graphwarden');

const folders: string[] = [];
process.once('exit', () => folders.forEach(removeFolder));

export function scratchFolder() {
  const parent = process.env.GRAPHWARDEN_TEST_SCRATCH ?? tmpdir();
  const folder = mkdtempSync(join(parent, 'graphwarden-test-'));
  folders.push(folder);
  return folder;
}

export function removeFolder(folder: string) {
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

const given = new Set<number>();

/** Below the range that the system hands out, so that no connection takes it while its owner restarts. */
export async function freePort() {
  for (;;) {
    const port = 10_000 + Math.floor(Math.random() * 22_000);
    const server = createServer().listen(port, '127.0.0.1');
    const free = await once(server, 'listening').then(
      () => !given.has(port),
      () => false,
    );
    await new Promise((resolve) => server.close(resolve));
    given.add(port);
    if (free) return port;
  }
}

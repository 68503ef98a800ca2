import { createSocket } from 'node:dgram';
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

/**
 * A port stays unbound until its owner has started, and during restarts. Its UDP twin, held until this
 * process ends, keeps every other test process from choosing it meanwhile.
 */
async function reserve(port: number) {
  const twin = createSocket('udp4').bind(port, '127.0.0.1').unref();
  return once(twin, 'listening').then(
    () => true,
    () => (twin.close(), false),
  );
}

/** Below the range that the system hands out, so that no connection takes it while its owner restarts. */
export async function freePort() {
  for (;;) {
    const port = 10_000 + Math.floor(Math.random() * 22_000);
    if (!(await reserve(port))) continue;
    const server = createServer().listen(port, '127.0.0.1');
    const free = await once(server, 'listening').then(
      () => true,
      () => false,
    );
    await new Promise((resolve) => server.close(resolve));
    if (free) return port;
  }
}

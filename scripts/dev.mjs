// Runs `graphwarden up`, with the dashboard served by `next dev` through the coordinator. Flags go to `up`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { root, run } from './run.mjs';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return String(port);
}

const next = join(root, 'node_modules/next/dist/bin/next');
if (!existsSync(next)) await run(process.execPath, ['scripts/bootstrap.mjs', 'build']);
await run(process.execPath, ['scripts/build.mjs', 'server']);

const port = await freePort();
const env = {
  ...process.env,
  NEXT_TELEMETRY_DISABLED: '1',
  GRAPHWARDEN_DASHBOARD_URL: `http://127.0.0.1:${port}`,
};
const children = [
  [next, 'dev', '--hostname', '127.0.0.1', '--port', port],
  ['bin/graphwarden.js', 'up', ...process.argv.slice(2)],
].map((args) => spawn(process.execPath, args, { cwd: root, env, stdio: 'inherit' }));

console.error(`Open the dashboard address that "up" prints. Port ${port} has pages but no API.`);

// Neither is of use without the other.
const stop = () => children.forEach((child) => child.kill('SIGTERM'));
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
const [code] = await Promise.race(children.map((child) => once(child, 'exit')));
process.exitCode = code ?? 1;
stop();

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { queryOnce } from './postgres.ts';
import type { Postgres } from './postgres.ts';
import { findProgram } from './programs.ts';
import { freePort, removeFolder, scratchFolder } from './scratch.ts';
import { until } from './until.ts';

const pgbouncer = findProgram('pgbouncer', ['/usr/sbin']);

export const hasPooler = pgbouncer !== undefined;

/** PgBouncer in front of `postgres`, which lends a session for one transaction at a time. */
export async function startPooler(postgres: Postgres) {
  const [folder, port] = [scratchFolder(), await freePort()];
  const file = join(folder, 'pgbouncer.ini');
  const lines = [
    '[databases]',
    `graphwarden = host=127.0.0.1 port=${postgres.port} user=postgres`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = any',
    'pool_mode = transaction',
    'default_pool_size = 4',
  ];
  writeFileSync(file, lines.join('\n'));
  chmodSync(folder, 0o755);
  // It refuses to run as root.
  const user = process.getuid?.() === 0 ? ['--user', 'nobody'] : [];
  const child = spawn(pgbouncer!, [...user, file], { stdio: 'ignore' });
  const abandon = () => child.kill('SIGKILL');
  process.once('exit', abandon);
  const url = `postgresql://postgres@127.0.0.1:${port}/graphwarden`;
  await until('PgBouncer accepts connections', () => queryOnce(url, 'SELECT 1'));
  return {
    url,
    query: postgres.query,
    /** Stops `postgres` too. */
    async stop() {
      process.off('exit', abandon);
      if (abandon()) await once(child, 'exit');
      removeFolder(folder);
      await postgres.stop();
    },
  };
}

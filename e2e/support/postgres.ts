import { execFile, execFileSync, spawn } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { findProgram } from './programs.ts';
import { freePort, removeFolder, scratchFolder } from './scratch.ts';
import { until } from './until.ts';

const DEBIAN = '/usr/lib/postgresql';
const initdb = findProgram(
  'initdb',
  existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : [],
);

export const hasPostgres = initdb !== undefined;

/** PostgreSQL refuses to run as root. */
function account() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

export async function queryOnce(url: string, text: string, values?: unknown[]) {
  const client = new pg.Client({ connectionString: url }).on('error', () => {});
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

/** A PostgreSQL server of the test's own, with an empty database. `durable` turns fsync on, for benchmarks. */
export async function startPostgres({ durable = false } = {}) {
  const folder = scratchFolder();
  const user = account();
  if (user.uid !== undefined) chownSync(folder, user.uid, user.gid);
  const tool = (name: string) => join(dirname(realpathSync(initdb!)), name);
  const run = (name: string, ...args: string[]) =>
    promisify(execFile)(tool(name), args, { cwd: folder, ...user });
  await run(
    'initdb',
    '-D',
    'data',
    '-U',
    'postgres',
    '-A',
    'trust',
    '-E',
    'UTF8',
    '--locale=C',
    '--no-sync',
  );

  const port = await freePort();
  const server = `postgresql://postgres@127.0.0.1:${port}`;
  const url = `${server}/graphwarden`;
  const admin = (text: string) => queryOnce(`${server}/postgres`, text);
  let child: ChildProcess | undefined;
  const abandon = () => child?.kill('SIGQUIT');

  const postgres = {
    url,
    port,
    query: (text: string, values?: unknown[]) => queryOnce(url, text, values),
    /** Starts it again after `pause`. */
    async resume() {
      const settings = [
        'listen_addresses=127.0.0.1',
        'unix_socket_directories=',
        `fsync=${durable}`,
        'max_connections=200',
      ];
      const args = [
        '-D',
        'data',
        '-p',
        String(port),
        ...settings.flatMap((setting) => ['-c', setting]),
      ];
      child = spawn(tool('postgres'), args, { cwd: folder, stdio: 'ignore', ...user });
      process.once('exit', abandon);
      await until('PostgreSQL accepts connections', () => admin('SELECT 1'));
    },
    /** Shuts it down, and keeps its data. */
    async pause() {
      process.off('exit', abandon);
      if (child?.kill('SIGINT')) await once(child, 'exit');
      child = undefined;
    },
    /** Takes a backup, and gives the function that puts it back under whatever is connected. */
    async backUp() {
      const file = `backup-${Date.now()}`;
      await run('pg_dump', '-Fc', '-f', file, url);
      return async () => {
        await admin('CREATE DATABASE restored');
        await run('pg_restore', '-d', `${server}/restored`, file);
        await admin('DROP DATABASE graphwarden WITH (FORCE)');
        await admin('ALTER DATABASE restored RENAME TO graphwarden');
      };
    },
    async stop() {
      await postgres.pause();
      removeFolder(folder);
    },
  };
  await postgres.resume();
  await admin('CREATE DATABASE graphwarden');
  return postgres;
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

import { execFile, execFileSync, spawn } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { findProgram } from './programs.ts';
import { freePort, removeFolder, scratchFolder } from './scratch.ts';
import { fromTemplate, migrateAt } from './template.ts';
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

function own(path: string) {
  const { uid, gid } = account();
  if (uid !== undefined) chownSync(path, uid, gid);
  return path;
}

export async function queryOnce(url: string, text: string, values?: unknown[]) {
  const client = new pg.Client({ connectionString: url }).on('error', () => {});
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

const tool = (name: string) => join(dirname(realpathSync(initdb!)), name);
const runIn = (cwd: string, name: string, ...args: string[]) =>
  promisify(execFile)(tool(name), args, { cwd, ...account() });

async function serve(folder: string, durable: boolean) {
  const port = await freePort();
  const server = `postgresql://postgres@127.0.0.1:${port}`;
  const url = `${server}/graphwarden`;
  const admin = (text: string) => queryOnce(`${server}/postgres`, text);
  let child: ChildProcess | undefined;
  const abandon = () => child?.kill('SIGQUIT');

  const postgres = {
    url,
    port,
    admin,
    pid: () => child!.pid!,
    query: (text: string, values?: unknown[]) => queryOnce(url, text, values),
    /** Starts it again after `pause`. */
    async resume() {
      const settings = [
        'listen_addresses=127.0.0.1',
        'unix_socket_directories=',
        `fsync=${durable}`,
        'max_connections=200',
        // As many hosts have it. Nothing may take it for UTC.
        'timezone=Europe/Berlin',
      ];
      const args = [
        '-D',
        'data',
        '-p',
        String(port),
        ...settings.flatMap((setting) => ['-c', setting]),
      ];
      child = spawn(tool('postgres'), args, { cwd: folder, stdio: 'ignore', ...account() });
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
      await runIn(folder, 'pg_dump', '-Fc', '-f', file, url);
      return async () => {
        await admin('CREATE DATABASE restored');
        await runIn(folder, 'pg_restore', '-d', `${server}/restored`, file);
        await admin('DROP DATABASE graphwarden WITH (FORCE)');
        await admin('ALTER DATABASE restored RENAME TO graphwarden');
      };
    },
    /** Writes a file of its data folder, such as its settings. It reads them at its next start. */
    write(name: string, text: string | Buffer) {
      const path = join(folder, 'data', name);
      writeFileSync(path, text, { mode: 0o600 });
      own(path);
    },
    /** Ends it as a crash does. */
    async crash() {
      if (child?.kill('SIGQUIT')) await once(child, 'exit');
      child = undefined;
    },
    /** Starts a standby of it, which each commit waits for. */
    async standby(): Promise<any> {
      const copy = own(scratchFolder());
      await runIn(copy, 'pg_basebackup', '-D', 'data', '-R', '-N', '-c', 'fast', '-d', url);
      const standby = await serve(copy, durable);
      await admin(`ALTER SYSTEM SET synchronous_standby_names = '*'`);
      await admin('SELECT pg_reload_conf()');
      const waited = `SELECT FROM pg_stat_replication WHERE sync_state = 'sync'`;
      await until('commits wait for the standby', async () => (await admin(waited)).length);
      return standby;
    },
    async stop() {
      await postgres.pause();
      removeFolder(folder);
    },
  };
  await postgres.resume();
  return postgres;
}

async function makeTemplate(folder: string) {
  own(folder);
  const flags = '-D data -U postgres -A trust -E UTF8 --locale=C --no-sync';
  await runIn(folder, 'initdb', ...flags.split(' '));
  const postgres = await serve(folder, false);
  await postgres.admin('CREATE DATABASE graphwarden');
  await migrateAt(postgres.url);
  await postgres.pause();
}

/** A PostgreSQL server of the test's own, with no graph yet. `durable` turns fsync on, for benchmarks. */
export async function startPostgres({ durable = false, migrated = true } = {}) {
  const postgres = await serve(await fromTemplate(tool('initdb'), makeTemplate), durable);
  if (!migrated) await postgres.query('DROP SCHEMA public CASCADE; CREATE SCHEMA public');
  return postgres;
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

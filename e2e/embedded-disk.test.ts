import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  closeSync,
  constants,
  cpSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { graphOn, person, vertexPath } from './support/builtin.ts';
import { preparedDataDir } from './support/database.ts';
import { http } from './support/http.ts';
import { Part, program } from './support/part.ts';
import { queryOnce } from './support/postgres.ts';
import { findProgram } from './support/programs.ts';
import { startReceiver } from './support/receivers.ts';
import { scratchFolder } from './support/scratch.ts';
import { until } from './support/until.ts';
import { startUp } from './support/up.ts';

const bytesOf = (escaped: string) => Buffer.from(escaped.replaceAll('\\x', ''), 'hex');

/** Puts into `copy` the writes to `folder` that a sync followed, and gives the paths that were synced. */
function replaySynced(trace: string, folder: string, copy: string) {
  const pending = new Map<string, [Buffer, number][]>();
  const synced: string[] = [];
  for (const line of trace.split('\n')) {
    const [, call, name, data, offset] =
      /^(\w+)\(\d+<(.*?)>(?:, "(.*)", \d+, (\d+))?\) += \d/.exec(line) ?? [];
    if (!call) continue;
    const path = bytesOf(name).toString().replace(folder, copy);
    const writes = pending.get(path) ?? [];
    pending.set(path, writes);
    if (call === 'pwrite64') writes.push([bytesOf(data), Number(offset)]);
    else synced.push(path);
    if (call !== 'fsync' || !writes.length) continue;
    const file = openSync(path, constants.O_WRONLY | constants.O_CREAT);
    for (const [bytes, at] of writes.splice(0)) writeSync(file, bytes, 0, bytes.length, at);
    closeSync(file);
  }
  return synced;
}

test.skipIf(!findProgram('strace'))(
  'what was synced holds every commit that was acknowledged',
  async () => {
    const [folder, copy, trace] = [
      await preparedDataDir(),
      scratchFolder(),
      join(scratchFolder(), 'trace'),
    ];
    cpSync(folder, copy, { recursive: true });
    const flags = ['-D', '-o', trace, '-y', '-xx', '-s', '9999999', '-e', 'trace=pwrite64,fsync'];
    const args = [process.execPath, program, 'database', '--data-dir', folder];
    const traced = spawn('strace', [...flags, ...args], {
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    onTestFinished(() => void traced.kill('SIGKILL'));
    const [{ url }] = await once(traced, 'message');
    await queryOnce(url, 'CREATE TABLE notes (note int PRIMARY KEY)');
    for (let note = 0; note < 100; note++) {
      // From a checkpoint on, the log no longer stands in for the tables' files.
      if (note === 50) await queryOnce(url, 'CHECKPOINT');
      await queryOnce(url, 'INSERT INTO notes VALUES ($1)', [note]);
    }
    traced.kill('SIGKILL');
    await until('the trace ends', () =>
      readFileSync(trace, 'latin1').includes('killed by SIGKILL'),
    );

    const synced = replaySynced(readFileSync(trace, 'latin1'), folder, copy);
    expect(synced.filter((path) => path.includes('pg_wal/')).length).toBeGreaterThan(100);
    expect(synced.some((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory())).toBe(
      true,
    );
    const after = await new Part(['database', '--data-dir', copy]).start();
    onTestFinished(() => after.kill());
    expect(await queryOnce(after.url, 'SELECT count(*)::int FROM notes')).toEqual([{ count: 100 }]);
  },
);

const MOUNT = ['--map-root-user', '--mount', 'sh', '-c'];
const canMount = spawnSync('unshare', [...MOUNT, 'mount -t tmpfs none /tmp']).status === 0;

/** A disk of its own, which lasts as long as the test. */
async function smallDisk() {
  const folder = scratchFolder();
  const holder = spawn('unshare', [
    ...MOUNT,
    `mount -t tmpfs -o size=150m none "$0" && echo && cat`,
    folder,
  ]);
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, 'data');
  const within = [
    'nsenter',
    `--target=${holder.pid}`,
    '--user',
    '--mount',
    '--preserve-credentials',
  ];
  return { folder, within, disk: `/proc/${holder.pid}/root${folder}` };
}

test.skipIf(!canMount)('a full disk gives 503 and an alert, and free space ends both', async () => {
  const [{ folder, within, disk }, receiver] = [await smallDisk(), await startReceiver()];
  spawnSync('cp', ['-R', `${await preparedDataDir()}/.`, disk]);
  const up = await startUp(['--data-dir', folder, '--lease', '3s'], {
    within,
    env: { GRAPHWARDEN_WEBHOOK_URL: receiver.url },
  });
  onTestFinished(async () => {
    await up.stop();
    receiver.stop();
  });
  const params = { cluster: 'local', space: 'DEFAULT', name: 'notes' };
  await up.api.createGraph({ params, body: { template: 'social' } });
  const graph = graphOn({ url: up.gatewayUrl }, 'notes');
  const ballast = join(disk, 'ballast');
  expect(() => writeFileSync(ballast, Buffer.alloc(150 * 2 ** 20))).toThrow('ENOSPC');

  const written: string[] = [];
  for (let n = 0; ; n++) {
    const { status, body } = await graph.post('/graph/vertices', person(`${n}`.repeat(50)));
    if (status === 503) break;
    written.push(body.id);
  }
  const statuses = () => receiver.taken('databaseAway').map(({ status }) => status);
  await until('the alert is sent', () => statuses().length);
  expect(up.printed.stderr).toMatch(/disk is full: free some space[^]*needs 32 MiB free/);
  expect((await http('GET', `${up.url}/readyz`)).status).toBe(503);

  rmSync(ballast);
  await until('the alert ends', () => statuses().length === 2);
  expect(statuses()).toEqual(['firing', 'resolved']);
  await until(
    'a write is taken',
    async () => (await graph.post('/graph/vertices', person('last'))).status === 201,
  );
  for (const id of written) await graph.ok('GET', vertexPath(id));
});

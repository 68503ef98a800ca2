import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { preparedDataDir } from './support/database.ts';
import { http } from './support/http.ts';
import { graphClient } from './support/native.ts';
import { runCli } from './support/part.ts';
import { hasPostgres, startPostgres } from './support/postgres.ts';
import { freePort, removeFolder, root, scratchFolder } from './support/scratch.ts';
import { until } from './support/until.ts';
import { startUp, stillRunning } from './support/up.ts';
import type { Up } from './support/up.ts';

const params = { cluster: 'local' };
const ONE_LINE = /^graphwarden: [^\n]+\n$/;

describe('up', () => {
  let dataDir: string;
  let flags: (string | number)[];
  let up: Up;
  beforeAll(async () => {
    dataDir = await preparedDataDir();
    flags = ['--data-dir', dataDir, '--port', await freePort(), '--gateway-port', await freePort()];
    up = await startUp(flags, { bin: join(root, 'bin/graphwarden.js') });
  });
  afterAll(async () => {
    await up.stop();
    removeFolder(dataDir);
  });

  const services = async () =>
    (await graphClient(up.gatewayUrl, 'sample').ok('GET', '/graph/vertices')).vertices;
  const cli = (...args: string[]) => runCli(args, { GRAPHWARDEN_URL: up.url });

  test('serves the dashboard, and a sample graph through the gateway', async () => {
    expect((await http('GET', `${up.url}/graphs/`)).body).toContain('<html');
    expect(await services()).toHaveLength(6);
    expect(
      (await graphClient(up.gatewayUrl, 'sample').ok('GET', '/graph/edges')).edges,
    ).toHaveLength(6);
    expect(up.parts()).toHaveLength(7);
    const found = async () =>
      (await graphClient(up.gatewayUrl, 'sample').ok('GET', '/search/services?text=mail')).vertices;
    await expect.poll(found, { timeout: 45_000 }).toMatchObject([{ properties: { name: 'mail' } }]);
  });

  test('refuses a data folder in use and a taken port, in one line', async () => {
    const taken = createServer().listen(await freePort(), '127.0.0.1');
    await once(taken, 'listening');
    const { port } = taken.address() as { port: number };
    const [folder, busy] = await Promise.all([
      runCli(['up', '--data-dir', dataDir, '--port', 0, '--gateway-port', 0]),
      runCli(['up', '--data-dir', scratchFolder(), '--port', 0, '--gateway-port', port]),
    ]);
    taken.close();
    expect([folder, busy]).toMatchObject(
      Array(2).fill({ code: 1, stdout: '', stderr: expect.stringMatching(ONE_LINE) }),
    );
    expect(folder.stderr).toContain(`${dataDir} is in use`);
    expect(busy.stderr).toContain(`Port ${port} is already in use`);
  });

  test('exits with 2 for a mistake that only one of its parts finds', async () => {
    const args = ['up', '--data-dir', scratchFolder(), '--port', 0, '--gateway-port', 0];
    // The coordinator reads its tokens before it connects to the database.
    const env = {
      DATABASE_URL: `postgresql://postgres@localhost/none?host=${scratchFolder()}`,
      GRAPHWARDEN_TOKENS: 'no',
    };
    expect(await runCli(args, env)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^graphwarden: Entry 1 of GRAPHWARDEN_TOKENS/),
    });
  });

  test('is operated by the graph commands', async () => {
    const file = join(dataDir, 'schema.yaml');
    const yaml =
      'properties: { title: text } # saved on Windows\r\nvertices:\r\n  book: { properties: [title] }\r\n';
    writeFileSync(file, `\uFEFF${yaml}`);
    const created = await cli('graph', 'create', 'books', '--schema', file, '--json');
    expect(JSON.parse(created.stdout)).toMatchObject({
      status: { ready: 3 },
      schema: { vertices: { book: {} } },
    });

    const [list, status, wait, retry] = await Promise.all([
      cli('graph', 'list', '--search', 'boo'),
      cli('graph', 'status', 'books'),
      cli('graph', 'wait', 'books'),
      cli('graph', 'retry', 'books'),
    ]);
    expect(list.stdout).toMatch(/^SPACE .*\nDEFAULT +books +READY +3\/3 +1 +created\n$/);
    expect(status.stdout).toMatch(/books is READY: ready on 3 of 3.*\n.*server-1 +READY/);
    expect([wait.code, retry.code]).toEqual([0, 0]);
    expect(await cli('graph', 'drop', 'books')).toMatchObject({
      code: 0,
      stdout: 'DEFAULT/books is dropped.\n',
    });
  });

  test('is operated by the replica commands', async () => {
    expect((await cli('replica', 'drain', 'server-2')).code).toBe(0);
    expect(
      JSON.parse((await cli('replica', 'list', '--state', 'draining', '--json')).stdout),
    ).toMatchObject([{ id: 'server-2' }]);
    await cli('replica', 'drain', 'server-2', '--undo');
    const replicas = [{ id: 'gone', url: 'http://127.0.0.1:1' }];
    await up.api.declareCluster({ params, body: { engine: 'builtin', replicas } });
    expect((await cli('replica', 'forget', 'gone')).code).toBe(0);
    expect((await up.api.getCluster({ params })).replicas).toEqual({
      live: 3,
      draining: 0,
      lost: 0,
      unknown: 0,
    });
  });

  test.each([
    [1, ['graph', 'create', 'odd', '--set', 'no.such.setting=1'], 'no.such.setting'],
    [2, ['graph', 'create', 'Bad'], 'lower-case'],
    [2, ['graph', 'create', 'odd', '--wait', 'most'], 'quorum'],
    [3, ['graph', 'status', 'nothing'], 'no graph DEFAULT/nothing'],
    [4, ['graph', 'create', 'sample'], 'another spec'],
    [5, ['graph', 'create', 'hasty', '--timeout', '0s'], 'After 0s'],
    [6, ['replica', 'list', '--coordinator', 'http://127.0.0.1:2'], 'did not answer'],
  ])('gives scripts exit code %i for %j', async (code, args, words) => {
    expect(await cli(...args)).toMatchObject({
      code,
      stdout: '',
      stderr: expect.stringContaining(words),
    });
  });

  test('starts again what dies', async () => {
    const victims = up.parts().filter(({ command }) => / database |server-2/.test(command));
    expect(victims).toHaveLength(2);
    const incarnation = async () =>
      (await up.api.getReplica({ params: { ...params, replica: 'server-2' } })).incarnation;
    const before = await incarnation();
    for (const { pid } of victims) process.kill(pid, 'SIGKILL');
    await until('the server has joined again', async () => (await incarnation()) !== before);
    await up.api.getGraph({
      params: { ...params, space: 'DEFAULT', name: 'sample' },
      query: { wait: 'all' },
    });
    expect(await services()).toHaveLength(6);
  });

  test('leaves no process behind when it is killed, and the next start has everything', async () => {
    const pids = up.parts().map(({ pid }) => pid);
    await graphClient(up.gatewayUrl, 'sample').ok('POST', '/graph/vertices', {
      label: 'service',
      properties: { name: 'new' },
    });
    await up.stop('SIGKILL');
    await until('its parts have gone', () => stillRunning(pids).length === 0);
    up = await startUp(flags);
    expect(await services()).toHaveLength(7);
  });

  test('leaves no process behind after Ctrl-C', async () => {
    const pids = up.parts().map(({ pid }) => pid);
    expect(await up.stop('SIGINT')).toBe(0);
    expect(stillRunning(pids)).toEqual([]);
  });
});

test.skipIf(!hasPostgres)(
  'up uses DATABASE_URL, and makes no sample with --no-sample',
  async () => {
    const postgres = await startPostgres();
    const up = await startUp(['--data-dir', scratchFolder(), '--no-sample'], {
      env: { DATABASE_URL: postgres.url },
    });
    expect(await postgres.query('SELECT FROM replicas')).toHaveLength(3);
    expect((await up.api.listGraphs({ params })).items).toEqual([]);
    await up.stop();
    await postgres.stop();
  },
);

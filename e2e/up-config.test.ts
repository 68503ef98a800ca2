import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, fetch } from 'undici';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { preparedDataDir } from './support/database.ts';
import { runCli } from './support/part.ts';
import { findProgram } from './support/programs.ts';
import { startReceiver } from './support/receivers.ts';
import type { Receiver } from './support/receivers.ts';
import { freePort, removeFolder, scratchFolder } from './support/scratch.ts';
import { startUp } from './support/up.ts';
import type { Up } from './support/up.ts';

const openssl = findProgram('openssl');
const HOST = '127.0.0.2';
const NAME = 'warden.example';

describe.skipIf(!openssl)('up with a file of two clusters, and TLS', () => {
  let folder: string;
  let up: Up;
  let heartbeat: Receiver;
  let dispatcher: Agent;

  beforeAll(async () => {
    folder = await preparedDataDir();
    heartbeat = await startReceiver();
    // The certificate is for a name that does not lead here, as a public one would be.
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=${NAME}`;
    execFileSync(openssl!, request.split(' '), { cwd: folder, stdio: 'ignore' });
    const ca = readFileSync(join(folder, 'cert.pem'));
    dispatcher = new Agent({ connect: { ca, servername: NAME } });
    writeFileSync(join(folder, 'heartbeat'), `${heartbeat.url}/hunter2\r\n`);
    const config = {
      dataDir: '.',
      listen: { host: HOST, tlsCert: 'cert.pem', tlsKey: 'key.pem' },
      coordinator: { alertRepeat: '1s' },
      alerts: { heartbeat: [{ file: 'heartbeat' }] },
      clusters: {
        trial: { engine: 'BuiltIn' },
        stock: {
          engine: 'hugegraph',
          servers: [{ url: `http://127.0.0.1:${await freePort()}`, agent: false }],
          password: { env: 'STOCK_PASSWORD' },
          observe: true,
        },
      },
    };
    const text = `\uFEFF${stringify(config).replaceAll('\n', '\r\n')}`;
    writeFileSync(join(folder, 'graphwarden.yaml'), text);
    up = await startUp(['--config', join(folder, 'graphwarden.yaml')], {
      env: { STOCK_PASSWORD: 'hunter2' },
    });
  });
  afterAll(async () => {
    await up?.stop();
    heartbeat.stop();
    await dispatcher.close();
    removeFolder(folder);
  });

  const get = async (url: string): Promise<any> => (await fetch(url, { dispatcher })).json();

  test('runs each cluster with its own engine, settings and gateway', async () => {
    expect(up.printed.stdout).toContain('running the cluster "trial", and observing the cluster');
    expect(up.addresses).toEqual(Array(3).fill(expect.stringContaining(`https://${HOST}:`)));
    expect(await get(`${up.url}/api/v1/clusters/trial`)).toMatchObject({ replicas: { live: 3 } });
    expect(await get(`${up.url}/api/v1/clusters/stock`)).toMatchObject({
      engine: 'hugegraph',
      settings: { observe: true },
      replicas: { unknown: 1 },
    });
    const sample = `${up.gatewayUrl}/graphspaces/DEFAULT/graphs/sample/graph/vertices`;
    expect((await get(sample)).vertices).toHaveLength(6);
  });

  test("sends to the file's destinations, and shows their secrets nowhere", async () => {
    await expect.poll(() => heartbeat.calls[0]?.path).toBe('/hunter2');
    expect(JSON.stringify([up.printed, up.parts()])).not.toContain('hunter2');
  });
});

test('a file with mistakes starts nothing, and each is a line', async () => {
  const folder = scratchFolder();
  const file = join(folder, 'c.yaml');
  writeFileSync(file, 'clusters:\n  a: {engine: builtin, smaple: no}\n  a: {}\n');
  const stderr = [
    `graphwarden: ${file}:2:24: clusters.a.smaple: is not a known key. Did you mean sample?\n`,
    `graphwarden: ${file}:3:3: clusters.a: is already set on line 2\n`,
  ].join('');
  for (const command of ['up --config', 'config check'])
    expect(await runCli([...command.split(' '), file])).toEqual({ code: 2, stdout: '', stderr });
  expect(await runCli(['up', '--config', file, '--routing', 'pinned'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--routing describes one cluster'),
  });
  removeFolder(folder);
});

test("doctor examines each cluster of a file, and sends none another's password", async () => {
  const servers = await Promise.all([startReceiver(), startReceiver()]);
  for (const server of servers) server.answer = (response) => response.writeHead(401).end();
  const [first, second] = servers.map(({ url }) => ({
    engine: 'hugegraph',
    servers: [url],
    gremlinPort: Number(new URL(url).port),
  }));
  const file = join(scratchFolder(), 'c.json');
  const clusters = {
    first: { ...first, username: 'me', password: { env: 'FIRST' } },
    second,
    third: { engine: 'builtin' },
  };
  writeFileSync(file, JSON.stringify({ database: { env: 'NOT_SET' }, clusters }));
  const env = { FIRST: 'hunter2', GRAPHWARDEN_ENGINE_PASSWORD: 'stray' };
  const { code, stdout } = await runCli(['doctor', '--config', file, '--json'], env);
  for (const server of servers) server.stop();

  expect([code, Object.keys(JSON.parse(stdout).clusters)]).toEqual([1, ['first', 'second']]);
  expect(stdout).not.toContain('hunter2');
  expect(
    servers.map(({ calls }) => [...new Set(calls.map((call) => call.headers.authorization))]),
  ).toEqual([[`Basic ${btoa('me:hunter2')}`], [undefined]]);
});

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { preparedDataDir } from '../support/database.ts';
import { http } from '../support/http.ts';
import { credentials, openSearch, openSearchUrl, servers } from '../support/janusgraph.ts';
import { runCli } from '../support/part.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startUp } from '../support/up.ts';

const basic = (login: string) => ({ authorization: `Basic ${btoa(login)}` });

test('one file gives up and doctor a JanusGraph cluster, with its indexer and shield', async () => {
  const folder = await preparedDataDir();
  const file = join(folder, 'graphwarden.yaml');
  const fraud = {
    engine: 'JanusGraph',
    servers: [servers[0].url, `dns+http://localhost:${new URL(servers[1].url).port}`],
    password: { env: 'FRAUD_PASSWORD' },
    observe: true,
    opensearch: { urls: [openSearchUrl] },
    shield: { port: 0, password: { file: 'shield' } },
  };
  writeFileSync(file, stringify({ dataDir: '.', clusters: { fraud } }));
  writeFileSync(join(folder, 'shield'), 'sesame\n');
  const env = { FRAUD_PASSWORD: credentials.password };
  const up = await startUp(['--config', file], { env });
  onTestFinished(async () => void (await up.stop()));

  const params = { cluster: 'fraud', space: 'DEFAULT', name: 'graph' };
  const ready = async () => (await up.api.getGraph({ params })).status.ready;
  await expect.poll(ready, { timeout: 90_000 }).toBe(2);
  const answer = await fetch(up.gatewayUrl, {
    method: 'POST',
    headers: basic(`${credentials.username}:${credentials.password}`),
    body: JSON.stringify({ gremlin: 'g.inject(41).next() + 1' }),
  });
  expect([answer.status, await answer.text()]).toEqual([200, expect.stringContaining('42')]);

  const shield = up.addresses[2];
  expect((await http('GET', shield)).status).toBe(401);
  expect(await (await fetch(shield, { headers: basic('janusgraph:sesame') })).json()).toEqual(
    (await openSearch('GET', '/')).body,
  );
  expect(up.parts().filter(({ command }) => / indexer .*janusgraph/.test(command))).toHaveLength(1);
  expect(up.printed.stderr).not.toContain('is being started again');

  const report = JSON.parse((await runCli(['doctor', '--config', file, '--json'], env)).stdout);
  expect(report.clusters.fraud.servers).toMatchObject(
    Array(2).fill({ version: expect.any(String) }),
  );
});

test('init finds out that the servers are JanusGraph', async () => {
  const file = join(scratchFolder(), 'graphwarden.yaml');
  const urls = servers.map(({ url }) => url);
  const env = { GRAPHWARDEN_ENGINE_PASSWORD: credentials.password };
  expect(await runCli(['init', '--server', urls.join(), '--output', file], env)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('for JanusGraph on'),
  });
  expect(parse(readFileSync(file, 'utf8')).clusters.local).toEqual({
    engine: 'janusgraph',
    servers: urls,
    password: { env: 'GRAPHWARDEN_ENGINE_PASSWORD' },
  });
});

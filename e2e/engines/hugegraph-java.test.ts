// The makers' own client and loader, in their only published version.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { kill, password, up, username } from '../../scripts/engines/hugegraph.mjs';
import { cacheDir, java11, mavenDownload } from '../../scripts/engines/toolchain.mjs';
import type { Cluster } from '../support/cluster.ts';
import {
  asAdmin,
  freshGraph,
  nativeCreate,
  nativeDrop,
  startStockCluster,
} from '../support/hugegraph.ts';
import { graphClient } from '../support/native.ts';
import { scratchFolder } from '../support/scratch.ts';
import { until } from '../support/until.ts';

const ROWS = 20_000;
const POM = `<project><modelVersion>4.0.0</modelVersion>
  <groupId>graphwarden</groupId><artifactId>loader</artifactId><version>0</version>
  <dependencies><dependency>
    <groupId>org.apache.hugegraph</groupId><artifactId>hugegraph-loader</artifactId><version>1.5.0</version>
    <exclusions><exclusion><groupId>org.apache.hbase</groupId><artifactId>*</artifactId></exclusion></exclusions>
  </dependency></dependencies></project>`;
const jars = join(cacheDir(), 'hugegraph-loader-1.5.0');
const cwd = scratchFolder();
const people = freshGraph('java');
let cluster: Cluster;

const java = async (...args: string[]) =>
  promisify(execFile)(
    await java11(() => {}),
    ['-XX:TieredStopAtLevel=1', '-cp', join(jars, 'lib/*'), ...args],
    { cwd, maxBuffer: 64 << 20 },
  );

beforeAll(async () => {
  const goals = ['dependency:copy-dependencies', '-DincludeScope=runtime', '-DoutputDirectory=lib'];
  await mavenDownload({ dir: jars, pom: POM, goals, log: console.error });
  await up();
  await nativeCreate(people);
  cluster = await startStockCluster();
  await cluster.untilGraph(people.name, 'READY');
});

afterAll(async () => {
  await cluster?.stop();
  await up();
  await nativeDrop(people);
});

test('the client makes a schema and data and queries them, and the loader loses no row when a server is killed', async () => {
  const { url } = cluster.gateways[0];
  const source = join(import.meta.dirname, 'java/People.java');
  expect((await java(source, url, people.name, username, password())).stdout).toContain(
    'read bob 1',
  );

  const rows = Array.from({ length: ROWS }, (_, row) => `p${row},c${row % 100}\n`);
  writeFileSync(join(cwd, 'people.csv'), rows.join(''));
  const input = { type: 'file', path: 'people.csv', format: 'CSV', header: ['name', 'city'] };
  writeFileSync(
    join(cwd, 'struct.json'),
    JSON.stringify({ vertices: [{ label: 'person', input }] }),
  );
  const graph = graphClient(url, people.name, asAdmin());
  const count = async () => (await graph.gremlin('g.V().count()')).body.result?.data[0];

  const loading = java(
    ...['org.apache.hugegraph.loader.HugeGraphLoader', '-g', people.name, '-f', 'struct.json'],
    ...[
      '-h',
      '127.0.0.1',
      '-p',
      new URL(url).port,
      '--username',
      username,
      '--token',
      password(),
      '--batch-size',
      '100',
    ],
  );
  const atKill = await until('the load has begun', async () => {
    const seen = await count();
    return seen > 2 && seen;
  });
  await kill('server2');
  await loading;
  expect(atKill).toBeLessThan(ROWS / 2);
  expect(await count()).toBe(ROWS + 2);
});

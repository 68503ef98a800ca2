import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { kill, start, up } from '../../scripts/engines/janusgraph.mjs';
import { runnerOf } from '../../server/contract/operation.ts';
import type { Cluster } from '../support/cluster.ts';
import { discardGraph, freshGraph, startJanusCluster } from '../support/janus-cluster.ts';
import { BY_COLOUR, ITEMS, itemsOf } from '../support/janus-items.ts';
import { servers } from '../support/janusgraph.ts';
import { applyLargeSchema, LONG_MS, VERTICES } from '../support/large.ts';
import { keepWriting, schemaTools } from '../support/schema-files.ts';
import type { SchemaTools } from '../support/schema-files.ts';

const [wide, large] = ['wide', 'large'].map((name) => freshGraph(name).name);
let cluster: Cluster;
let tools: SchemaTools;

beforeAll(async () => {
  cluster = await startJanusCluster();
  tools = schemaTools(cluster);
});

afterAll(async () => {
  await cluster?.stop();
  await up();
  for (const name of [wide, large]) await discardGraph(name);
});

test(
  'an index is built under writes, with its server killed half way',
  { timeout: LONG_MS },
  async () => {
    const items = itemsOf(cluster, large);
    await cluster.api.createGraph({
      params: cluster.graph(large),
      query: { timeout: '4m' },
      body: { schema: ITEMS },
    });
    await items.load(VERTICES);
    const stop = keepWriting(items.write);
    onTestFinished(async () => void (await stop()));
    const build = await tools.beginBuild(large, 'byColour', { indexes: { byColour: BY_COLOUR } });

    const half = await tools.untilOperation(
      build,
      'half is filled',
      ({ index }) => index!.step === 'filling' && index!.done > VERTICES / 2,
      LONG_MS,
    );
    expect(half.index!.total! / VERTICES).toBeCloseTo(1, 0);
    expect(half.remainingMs).toBeGreaterThan(0);
    const victim = servers.find(({ url }) => url.includes(runnerOf(half)!.replica))!.name;
    await kill(victim);
    const resumed = await tools.untilOperation(
      build,
      'another server goes on',
      ({ attempt, status }) => attempt > half.attempt && status.state === 'running',
    );
    expect(resumed.index!.done).toBeGreaterThanOrEqual(half.index!.done);
    await start(victim);

    expect(await tools.outcomeOf(build, LONG_MS)).toMatchObject({ outcome: 'done' });
    const written = await stop();
    expect(await items.expectIndexEqualsScan(0)).toBeGreaterThan(VERTICES);
    console.log(`${written} writes beside a fill of ${half.index!.rate} vertices a second.`);
  },
);

test('a schema of 5,000 elements applies', { timeout: LONG_MS }, () =>
  applyLargeSchema(cluster, tools, wide),
);

import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { kill, start, up } from '../../scripts/engines/hugegraph.mjs';
import type { Cluster } from '../support/cluster.ts';
import { BY_COLOUR, ITEMS, itemsOf } from '../support/hugegraph-items.ts';
import { freshGraph, nativeDrop, onEachServer, startStockCluster } from '../support/hugegraph.ts';
import { applyLargeSchema, LONG_MS, VERTICES } from '../support/large.ts';
import { keepWriting, schemaTools } from '../support/schema-files.ts';
import type { SchemaTools } from '../support/schema-files.ts';
import { until } from '../support/until.ts';

const [wide, large] = ['wide', 'large'].map(freshGraph);
let cluster: Cluster;
let tools: SchemaTools;

beforeAll(async () => {
  cluster = await startStockCluster();
  tools = schemaTools(cluster);
});

afterAll(async () => {
  await cluster?.stop();
  await up();
  for (const graph of [wide, large]) await nativeDrop(graph);
});

test(
  'an index is built under writes, with the master killed in the middle of its task',
  { timeout: LONG_MS },
  async () => {
    const { name } = large;
    const items = itemsOf(cluster, name, VERTICES);
    await cluster.api.createGraph({ params: cluster.graph(name), body: { schema: ITEMS } });
    await items.load();
    const stop = keepWriting(items.write);
    onTestFinished(async () => void (await stop()));
    const build = await tools.beginBuild(name, 'byColour', { indexes: { byColour: BY_COLOUR } });

    const { index } = await tools.untilOperation(
      build,
      'its task is begun',
      ({ index }) => index!.step === 'filling' && index!.cursor,
    );
    // The task does not say how far it is.
    await until('its task has run for 5 s', async () => {
      const task = await onEachServer(name)[0].ok('GET', `/tasks/${index!.cursor}`);
      return task.task_status === 'running' && Date.now() - task.task_create > 5000;
    });
    await kill('server1');
    await start('server1');

    expect(await tools.outcomeOf(build, LONG_MS)).toMatchObject({ outcome: 'done' });
    const written = await stop();
    expect(await items.expectIndexEqualsScan(1)).toBeGreaterThan(VERTICES);
    console.log(`${written} writes beside the build.`);
  },
);

test('a schema of 5,000 elements applies', { timeout: LONG_MS }, () =>
  applyLargeSchema(cluster, tools, wide.name),
);

// export, plan and apply with the makers' example graphs, and indexes that are built on a graph with data.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Cluster } from '../support/cluster.ts';
import { BY_COLOUR, ITEMS, itemsOf } from '../support/hugegraph-items.ts';
import { freshGraph, nativeDrop, onEachServer, startStockCluster } from '../support/hugegraph.ts';
import { exampleSchema, keepWriting, schemaTools } from '../support/schema-files.ts';
import type { SchemaTools } from '../support/schema-files.ts';
import { until } from '../support/until.ts';

const made: ReturnType<typeof freshGraph>[] = [];
let cluster: Cluster;
let tools: SchemaTools;

function fresh(name: string) {
  made.push(freshGraph(name));
  return made.at(-1)!.name;
}

beforeAll(async () => {
  cluster = await startStockCluster();
  tools = schemaTools(cluster);
});

afterAll(async () => {
  await cluster?.stop();
  for (const graph of made) await nativeDrop(graph);
});

test.each(['hugegraph-example.yaml', 'movies.yaml'])(
  '%s goes through export and apply unchanged',
  async (file) => {
    expect(
      await tools.roundTrip(exampleSchema(file), fresh('first'), fresh('second')),
    ).toHaveProperty('indexes');
  },
);

test('every detail reaches the engine, what can change does, and only --prune removes', async () => {
  const name = fresh('copy');
  const schema = await tools.roundTrip(
    exampleSchema('hugegraph-details.yaml'),
    fresh('details'),
    name,
  );
  const worker = onEachServer(name)[1];
  expect(await worker.ok('GET', '/schema/vertexlabels/session')).toMatchObject({
    ttl: 12 * 3_600_000,
    ttl_start_time: 'seen',
  });
  expect((await worker.ok('GET', '/schema/edgelabels/transfer')).links).toHaveLength(2);
  expect(await worker.ok('GET', '/schema/propertykeys/visits')).toMatchObject({
    aggregate_type: 'SUM',
  });
  expect(schema.properties.login.userData).toEqual({
    pii: true,
    owners: ['billing', 'support'],
    limits: { length: 40 },
  });

  schema.properties.login.userData = { pii: false };
  schema.vertices.shop.properties = ['mail'];
  delete schema.vertices.session;
  delete schema.edges.opened;
  const file = tools.fileOf({ graphs: [{ name, schema }] });
  expect(await tools.ok('apply', '-f', file)).toMatch(
    /^[^\n]*\n {2}- edge label opened +\[kept, without --prune]/,
  );
  expect(await tools.schemaOf(name)).toHaveProperty('vertices.session');
  await tools.ok('apply', '-f', file, '--prune');
  await tools.ok('plan', '-f', file, '--prune');
  expect((await worker.get('/schema/vertexlabels/session')).status).toBe(404);
});

describe('on a graph with data', () => {
  const COUNT = 3000;
  const name = fresh('builds');
  let items: ReturnType<typeof itemsOf>;
  const indexLabels = async () =>
    (await items.gateway.ok('GET', '/schema/indexlabels')).indexlabels
      .map((one: any) => one.name)
      .sort();

  beforeAll(async () => {
    await cluster.api.createGraph({ params: cluster.graph(name), body: { schema: ITEMS } });
    items = itemsOf(cluster, name, COUNT);
    await items.load();
  });

  test('an index is built under writes on every server, and no query is answered from half of it', async () => {
    const file = tools.fileOf({
      graphs: [{ name, schema: { ...ITEMS, indexes: { byColour: BY_COLOUR } } }],
    });
    expect((await tools.cli('plan', '-f', file)).stdout).toContain(
      '[a build over about 3,000 elements]',
    );
    const stop = keepWriting(items.write);
    onTestFinished(async () => void (await stop()));
    const build = await tools.beginBuild(name, 'byColour', { indexes: { byColour: BY_COLOUR } });
    await tools.untilOperation(build, 'it registers', ({ status }) => status.state === 'running');
    for (const server of [0, 1])
      await expect(items.run(server, "g.V().has('item', 'colour', 'c1')")).rejects.toThrow(
        'CREATING',
      );
    await cluster.api.changeSchema({
      params: cluster.graph(name),
      body: { schema: { properties: { size: 'int' } } },
    });

    expect(await tools.outcomeOf(build)).toMatchObject({ outcome: 'done' });
    expect(await stop()).toBeGreaterThan(10);
    expect(await items.expectIndexEqualsScan(2)).toBeGreaterThan(COUNT);
    await tools.ok('index', 'rebuild', name, 'byColour');
    await items.expectIndexEqualsScan(1);
  });

  test('a build that is cancelled or finds duplicates leaves nothing', async () => {
    const before = await tools.schemaOf(name);
    const cancelled = await tools.beginBuild(name, 'byN', {
      indexes: { byN: { on: 'item', kind: 'range', properties: ['n'] } },
    });
    await tools.ok('operation', 'cancel', cancelled.id);
    const doomed = await tools.beginBuild(name, 'oneNote', {
      indexes: { oneNote: { on: 'item', kind: 'unique', properties: ['note'] } },
    });
    expect(await tools.outcomeOf(doomed)).toMatchObject({
      outcome: 'rolledBack',
      problem: { detail: expect.stringContaining('the same values') },
    });
    expect(await tools.schemaOf(name)).toEqual(before);
    expect(await indexLabels()).toEqual(['byColour']);
  });

  test('an INVALID index raises an alert, whose remedy builds it, and it can be dropped', async () => {
    const index = {
      name: 'byNote',
      base_type: 'VERTEX_LABEL',
      base_value: 'item',
      index_type: 'SECONDARY',
      fields: ['note'],
    };
    expect((await onEachServer(name)[1].post('/schema/indexlabels', index)).status).toBe(400);
    const stuck = async () =>
      (await cluster.api.listAlerts({ query: { kind: 'indexStuck', state: 'open' } })).items;
    expect(
      await until('the alert is raised', async () => (await stuck())[0], 120_000),
    ).toMatchObject({ detail: 'It is INVALID, and no task builds it.' });
    const { operations } = await cluster.api.finishIndexes({ params: cluster.graph(name) });
    expect(await tools.outcomeOf(operations[0])).toMatchObject({ outcome: 'done' });
    expect(
      await items.run(
        2,
        `g.V().has('item', 'note', 'word0').id().toList().count { it.asLong() <= ${COUNT} }`,
      ),
    ).toEqual([Math.floor(COUNT / 7)]);
    await until('the alert resolves', async () => (await stuck()).length === 0);

    await tools.ok('index', 'drop', name, 'byNote');
    expect(await indexLabels()).toEqual(['byColour']);
  });
});

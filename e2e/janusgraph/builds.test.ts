// Indexes that are built, cancelled, stuck and dropped on a graph with data.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import type { Cluster } from '../support/cluster.ts';
import { discardGraph, freshGraph, startJanusCluster } from '../support/janus-cluster.ts';
import { BY_COLOUR, ITEMS, itemsOf } from '../support/janus-items.ts';
import { signedIn } from '../support/janus-socket.ts';
import { openSearch, servers } from '../support/janusgraph.ts';
import { keepWriting, schemaTools } from '../support/schema-files.ts';
import type { SchemaTools } from '../support/schema-files.ts';
import { until } from '../support/until.ts';

const { name } = freshGraph('builds');
const COUNT = 3000;
let cluster: Cluster;
let tools: SchemaTools;
let items: ReturnType<typeof itemsOf>;
let hub: number;

const cancel = ({ id }: { id: string }) =>
  cluster.api.cancelOperation({ params: { ...cluster.params, id } });
const indexNames = () => items.managing(1, 'm.getGraphIndexes(Element)*.name()');
const searchIndexes = async (store: string) =>
  Object.keys((await openSearch('GET', `/*_${store}`)).body);

beforeAll(async () => {
  cluster = await startJanusCluster();
  tools = schemaTools(cluster);
  items = itemsOf(cluster, name);
  await cluster.api.createGraph({
    params: cluster.graph(name),
    query: { timeout: '4m' },
    body: { schema: ITEMS },
  });
  [hub] = await items.load(COUNT, { edges: true });
});

afterAll(async () => {
  await cluster?.stop();
  await discardGraph(name);
});

test('indexes of each kind are built under writes and beside another change, and answer as a scan does', async () => {
  const more = {
    indexes: { byColour: BY_COLOUR, 'next/byN': { on: 'next', kind: 'local', properties: ['n'] } },
    search: { notes: { on: 'vertices', properties: ['note'] } },
  };
  const file = tools.fileOf({ graphs: [{ name, schema: { ...ITEMS, ...more } }] });
  const about = /byColour +\[a build over about ([\d,]+) elements]/.exec(
    (await tools.cli('plan', '-f', file)).stdout,
  );
  expect(Number(about?.[1].replace(',', '')) / COUNT).toBeCloseTo(1, 0);

  const stop = keepWriting(items.write);
  onTestFinished(async () => void (await stop()));
  const build = await tools.beginBuild(name, 'byColour', more);
  await cluster.api.changeSchema({
    params: cluster.graph(name),
    body: { schema: { properties: { size: 'int' } } },
  });
  expect((await tools.schemaOf(name)).unfinished).toHaveProperty('byColour');
  // A second apply joins the builds.
  await tools.ok('apply', '-f', file);
  expect(await stop()).toBeGreaterThan(10);
  expect(await tools.outcomeOf(build)).toMatchObject({ outcome: 'done' });

  for (const server of [0, 1])
    expect(await items.expectIndexEqualsScan(server)).toBeGreaterThan(COUNT);
  const local = `g.V(${hub}L).outE('next').has('n', between(10, 20))`;
  expect(
    await items.on(
      1,
      `[${local}.count().next(), ${local}.profile().next().toString().contains('byN')]`,
    ),
  ).toEqual([10, true]);
  await expect
    .poll(() => items.on(1, "g.V().has('note', textContains('word0')).count().next()"))
    .toBe(Math.ceil(COUNT / 7));
  const { items: generations } = await cluster.api.listGenerations({ params: cluster.graph(name) });
  expect(generations.map(({ actor }) => actor)).not.toContain(null);
});

test('a build that is cancelled or finds duplicates leaves nothing', async () => {
  const before = await tools.schemaOf(name);
  const doomed = await tools.beginBuild(name, 'oneNote', {
    indexes: { oneNote: { on: '*', kind: 'unique', properties: ['note'] } },
  });
  const wider = await tools.beginBuild(name, 'notes', {
    search: { notes: { on: 'vertices', properties: ['note', 'n'] } },
  });
  await cancel(wider);
  const mixed = await tools.beginBuild(name, 'numbers', {
    search: { numbers: { on: 'vertices', properties: ['n'] }, notes: before.search!.notes },
  });
  expect(await searchIndexes('numbers')).toHaveLength(1);
  await tools.ok('operation', 'cancel', mixed.id);

  expect(await tools.outcomeOf(wider)).toMatchObject({ outcome: 'cancelled' });
  expect(await tools.outcomeOf(doomed)).toMatchObject({
    outcome: 'rolledBack',
    problem: { detail: expect.stringContaining('has the same values') },
  });
  expect(await tools.schemaOf(name)).toEqual(before);
  expect((await indexNames()).sort()).toEqual(['byColour', 'notes']);
  expect(await searchIndexes('numbers')).toEqual([]);
  expect(
    await items.on(
      0,
      "g.addV('item').property('note', 'word1').property('n', 1).next(); graph.tx().commit(); true",
    ),
  ).toBe(true);
});

test('an index behind an open transaction raises an alert that names the server, and its remedy finishes it', async () => {
  const raw = await signedIn(servers[1].url);
  await raw.run('g.V().limit(1)', { session: 'idle', aliases: { g: `${name}_traversal` } });
  await items.managing(
    0,
    "m.buildIndex('oneN', Vertex).addKey(m.getPropertyKey('size')).unique().buildCompositeIndex(); m.commit()",
  );
  const stuck = async () =>
    (await cluster.api.listAlerts({ query: { kind: 'indexStuck', state: 'open' } })).items;
  const alert = await until('the alert is raised', async () => (await stuck())[0], 120_000);
  expect(alert).toMatchObject({
    summary: expect.stringContaining('oneN'),
    detail: expect.stringContaining(`${servers[1].url} has a transaction that stays open`),
    action: 'finishIndexes',
  });
  const { items: generations } = await cluster.api.listGenerations({ params: cluster.graph(name) });
  expect(generations[0]).toMatchObject({ actor: null, replica: expect.any(String) });

  const { operations } = await cluster.api.finishIndexes({ params: cluster.graph(name) });
  expect(await tools.outcomeOf(operations[0])).toMatchObject({ outcome: 'done' });
  expect((await tools.schemaOf(name)).indexes).toHaveProperty('oneN');
  await until('the alert resolves', async () => (await stuck()).length === 0);
});

test('an index is rebuilt, replaced and dropped, though JanusGraph and a broken session left transactions open', async () => {
  const raw = await signedIn(servers[0].url);
  await raw.run('g.V().limit(1)', { session: 'broken', aliases: { g: `${name}_traversal` } });
  raw.socket.terminate();
  await items.on(
    1,
    'graph.backend.systemMgmtLog.@readExecutor.execute { graph.tx().open() }; null',
  );
  await tools.ok('index', 'rebuild', name, 'byColour');
  await items.expectIndexEqualsScan(0);

  const schema = {
    ...ITEMS,
    properties: { ...ITEMS.properties, size: 'int' },
    indexes: { byColour: { ...BY_COLOUR, properties: ['colour', 'n'] } },
  };
  const file = tools.fileOf({ graphs: [{ name, schema }] });
  expect((await tools.cli('apply', '-f', file)).stderr).toContain(
    'byColour: differs, so it must be dropped and built again',
  );
  const live = await signedIn(servers[1].url);
  const session = { session: 'live', aliases: { g: `${name}_traversal` } };
  await live.run("g.addV('item').property('size', 7).iterate()", session);
  const applied = tools.ok('apply', '-f', file, '--prune');
  const running = async () =>
    JSON.stringify(await cluster.api.listOperations({ params: cluster.params }));
  await until(
    'the build waits for the live session alone',
    async () => (await running()).includes(`of it. ${servers[1].url} has a transaction that stays`),
    120_000,
  );
  await live.run('g.tx().commit()', session);
  await applied;
  expect(await items.on(0, "g.V().has('size', 7).count().next()")).toBe(1);
  await tools.ok('plan', '-f', file, '--prune');
  expect(await indexNames()).toEqual(['byColour']);
  expect(await searchIndexes('notes')).toEqual([]);
  expect(await items.on(1, "g.V().has('colour', 'c50').has('n', 2950).count().next()")).toBe(1);
});

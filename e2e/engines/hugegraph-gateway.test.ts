import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { password, servers, username } from '../../scripts/engines/hugegraph.mjs';
import type { Cluster } from '../support/cluster.ts';
import { http } from '../support/http.ts';
import {
  freshGraph,
  nativeCreate,
  nativeDrop,
  stallStore,
  startStockCluster,
  STORE_GIVES_UP_MS,
} from '../support/hugegraph.ts';
import { graphClient, replicaOf } from '../support/native.ts';
import type { GraphClient } from '../support/native.ts';
import { until } from '../support/until.ts';

const basic = (user: string, secret: string) => ({
  authorization: `Basic ${btoa(`${user}:${secret}`)}`,
});
const CLEAR = "/clear?confirm_message=I'm sure to delete all data";
const BY_CITY = {
  name: 'byCity',
  base_type: 'VERTEX_LABEL',
  base_value: 'person',
  index_type: 'SECONDARY',
  fields: ['city'],
};

let cluster: Cluster;
let url: string;
let admin: Record<string, string>;
/** A graph with people, for the tests that need no graph of their own. */
let shared: GraphClient;
const made: ReturnType<typeof freshGraph>[] = [];

function fresh() {
  made.push(freshGraph('gw'));
  return graphClient(url, made.at(-1)!.name, admin);
}

async function created() {
  const graph = fresh();
  expect(await graph.create()).toMatchObject({ status: 201, body: { nickname: graph.name } });
  return graph;
}

const direct = ({ name }: GraphClient) =>
  servers.map((server) => graphClient(server.url, name, admin));
const record = ({ name }: GraphClient) => cluster.api.getGraph({ params: cluster.graph(name) });
const taskEnd = (graph: GraphClient, id: number) =>
  until(`task ${id} ends`, async () => {
    const task = await graph.ok('GET', `/tasks/${id}`);
    return ['success', 'failed', 'cancelled'].includes(task.task_status) && task;
  });

async function results(graph: GraphClient, script: string) {
  const { status, body } = await graph.gremlin(script);
  if (status !== 200) throw new Error(`${script}: ${status} ${body.message}`);
  return body.result.data;
}

beforeAll(async () => {
  cluster = await startStockCluster();
  url = cluster.gateways[0].url;
  admin = basic(username, password());
  shared = await created();
  await shared.addPeople();
});

afterAll(async () => {
  await cluster.stop();
  for (const graph of made) await nativeDrop(graph);
});

test('vertices that are added at once under automatic ids are all kept', async () => {
  const graph = await created();
  await graph.ok('POST', '/schema/vertexlabels', { name: 'item', id_strategy: 'AUTOMATIC' });

  const { status } = await cluster.untilGraph(graph.name, 'READY');
  const proven = ({ replicas }: typeof status) =>
    replicas.map(({ state, generation }) => [state, generation]);
  await expect.poll(async () => proven((await graph.ok('GET', '')).status)).toEqual(proven(status));
  const answers: Awaited<ReturnType<typeof graph.call>>[] = [];
  const reached = () => new Set(answers.map(replicaOf)).size;
  // The gateway spares a replica that has been slow, for a while.
  await until('every replica has taken some of thirty inserts', async () => {
    const insert = () => graph.call('POST', '/graph/vertices', { label: 'item', properties: {} });
    answers.push(...(await Promise.all([insert(), insert(), graph.gremlin("g.addV('item')")])));
    return answers.length >= 30 && reached() === 3;
  });
  expect(await results(graph, 'g.V().count()')).toEqual([answers.length]);
});

test('create, schema, vertices, an index, Gremlin and Cypher work with no pause, ten times in a row', async () => {
  for (let round = 0; round < 10; round++) {
    const graph = await created();
    await graph.addKey('name');
    await graph.addKey('city');
    await graph.ok('POST', '/schema/vertexlabels', {
      name: 'person',
      id_strategy: 'PRIMARY_KEY',
      properties: ['name', 'city'],
      primary_keys: ['name'],
    });
    const people = [
      { name: 'ann', city: 'Oslo' },
      { name: 'bob', city: 'Lima' },
    ];
    for (const person of people) expect((await graph.addPerson(person)).status).toBe(201);
    const { task_id } = await graph.ok('POST', '/schema/indexlabels', BY_CITY);
    expect((await taskEnd(graph, task_id)).task_status).toBe('success');

    const indexed = () =>
      results(graph, "g.V().hasLabel('person').has('city', 'Oslo').values('name')");
    expect(await Promise.all([indexed(), indexed(), indexed()])).toEqual([
      ['ann'],
      ['ann'],
      ['ann'],
    ]);
    const cypher = await graph.ok(
      'GET',
      "/cypher?cypher=MATCH (n:person) WHERE n.city = 'Lima' RETURN n.name AS name",
    );
    expect(cypher).toMatchObject({ status: { code: 200 }, result: { data: [{ name: 'bob' }] } });
  }
});

test("Hubble's calls work: connect, schema, data, load, query, asynchronous query and delete", async () => {
  const graph = fresh();
  expect((await http('GET', `${url}/versions`, undefined, admin)).body.versions.core).toBe('1.7.0');
  expect((await graph.gremlin('g.V().limit(1)')).body.message).toContain('Could not rebind [g]');
  await graph.create();
  expect(
    (await graphClient(url, graph.name, basic(username, 'wrong')).gremlin('g.V().limit(1)')).status,
  ).toBe(401);
  expect(await results(graph, 'g.V().limit(1)')).toEqual([]);

  await graph.addPeople();
  await graph.addKey('city');
  await graph.appendToPeople('city');
  await graph.ok('POST', '/schema/edgelabels', {
    name: 'knows',
    source_label: 'person',
    target_label: 'person',
    frequency: 'SINGLE',
  });
  const index = await graph.ok('POST', '/schema/indexlabels', BY_CITY);
  expect((await graph.ok('GET', `/tasks?ids=${index.task_id}`)).tasks).toHaveLength(1);
  expect((await graph.ok('GET', '/schema/propertykeys?names=city')).propertykeys).toHaveLength(1);

  const ann = (await graph.addPerson({ name: 'ann', city: 'Oslo' })).body;
  const load = await fetch(`${url}/graphspaces/DEFAULT/graphs/${graph.name}/graph/vertices/batch`, {
    method: 'POST',
    headers: { ...admin, 'content-type': 'application/json', 'content-encoding': 'gzip' },
    body: gzipSync(JSON.stringify([{ label: 'person', properties: { name: 'bob' } }])),
  });
  const [bob] = (await load.json()) as string[];
  await graph.ok('POST', '/graph/edges', {
    label: 'knows',
    outV: ann.id,
    outVLabel: 'person',
    inV: bob,
    inVLabel: 'person',
    properties: {},
  });
  expect(await results(graph, "g.V().has('city', 'Oslo').out('knows').values('name')")).toEqual([
    'bob',
  ]);
  const job = await graph.ok('POST', '/jobs/gremlin', {
    gremlin: 'g.V().count()',
    bindings: {},
    language: 'gremlin-groovy',
    aliases: {},
  });
  expect(await taskEnd(graph, job.task_id)).toMatchObject({
    task_status: 'success',
    task_result: '[2]',
  });

  await graph.ok('DELETE', '/schema/indexlabels/byCity');
  const lists = await Promise.all(
    [1, 2, 3, 4, 5, 6].map(() => graph.ok('GET', '/schema/indexlabels')),
  );
  expect(lists.flatMap(({ indexlabels }) => indexlabels)).toEqual([]);
});

test('a graph from a local file is served', async () => {
  const local = graphClient(url, 'hugegraph', admin);
  expect(await results(local, 'g.inject(7)')).toEqual([7]);
  expect(await local.ok('GET', '')).toMatchObject({ name: 'hugegraph', status: { total: 3 } });
});

test('a graph created behind our back is served at once, and not made again if it vanishes', async () => {
  const graph = fresh();
  expect((await nativeCreate(made.at(-1)!)).status).toBe(201);
  expect(await results(graph, 'g.V().count()')).toEqual([0]);
  expect((await record(graph)).origin).toBe('adopted');

  await cluster.untilGraph(graph.name, 'READY');
  await nativeDrop(made.at(-1)!);
  expect(await graph.create()).toMatchObject({
    status: 409,
    body: { message: expect.stringContaining('vanished') },
  });
});

test('queries for a missing graph, amid echo queries, cross no answer', async () => {
  const echo = (base: string, value: string, aliases = {}) =>
    http('POST', `${base}/gremlin`, { gremlin: 'x', bindings: { x: value }, aliases }, admin);
  const callers = Array.from({ length: 6 }, async (_, caller) => {
    for (let round = 0; round < 30; round++) {
      const value = `echo-${caller}-${round}`;
      if (round % 5 === caller % 5) {
        // The gateway refuses the first alias itself. The second names no graph, and reaches the engine.
        const g = round % 2 ? '__g_DEFAULT-gw_missing' : 'no_such_binding';
        const { status, body } = await echo(url, value, { g });
        expect([status, body.message]).toEqual([
          400,
          expect.stringContaining(`Could not rebind [g] to [${g}]`),
        ]);
      }
      expect((await echo(url, value)).body.result.data).toEqual([value]);
    }
  });
  await Promise.all(callers);
  for (const server of servers) {
    for (const value of ['one', 'two'])
      expect((await echo(server.url, value)).body.result.data).toEqual([value]);
  }
});

test("errors are those of the engine's REST port", async () => {
  // A script sent straight to a server that lacks its graph would cross that server's answers.
  await cluster.untilGraph(shared.name, 'READY');
  const missing = graphClient(url, 'gw_missing', admin);
  const pairs = (graph: GraphClient, ask: (one: GraphClient) => ReturnType<typeof http>) =>
    Promise.all([ask(graph), ask(direct(graph)[0])]);
  for (const [ours, theirs] of [
    await pairs(shared, (graph) => graph.gremlin('1/0')),
    await pairs(shared, (graph) => graph.gremlin('g.V().hasLabel("absent").toList()')),
    await pairs(shared, (graph) => graph.create({ nickname: 'gw_unused' })),
    await pairs(shared, (graph) => graph.call('DELETE', '')),
    await pairs(missing, (graph) => graph.call('GET', '/schema')),
    await pairs(missing, (graph) => graph.drop()),
  ]) {
    const { exception, message, cause } = theirs.body;
    expect(theirs.status).toBeGreaterThanOrEqual(400);
    expect(ours).toMatchObject({ status: theirs.status, body: { exception, message, cause } });
  }
  const [ours, theirs] = await pairs(missing, (graph) => graph.call('POST', '/cypher', 'RETURN 1'));
  expect([ours.status, ours.body.status]).toEqual([theirs.status, theirs.body.status]);
});

test('login and graph spaces work', async () => {
  const login = await http(
    'POST',
    `${url}/auth/login`,
    { user_name: username, user_password: password() },
    admin,
  );
  const bearer = { authorization: `Bearer ${login.body.token}` };
  await graphClient(url, shared.name, bearer).addKey('by_token');
  expect((await http('GET', `${url}/graphspaces`, undefined, bearer)).body.graphSpaces).toContain(
    'DEFAULT',
  );

  const space = freshGraph('gw').name;
  const settings = {
    name: space,
    nickname: space,
    cpu_limit: 1,
    memory_limit: 1,
    storage_limit: 1,
    max_graph_number: 5,
    max_role_number: 5,
  };
  expect((await http('POST', `${url}/graphspaces`, settings, admin)).status).toBe(201);
  const graph = graphClient(url, 'gw_spaced', admin, space);
  expect((await graph.create()).status).toBe(201);
  expect(await results(graph, 'g.V().count()')).toEqual([0]);
  expect((await graph.drop()).status).toBe(204);
  expect((await http('DELETE', `${url}/graphspaces/${space}`, undefined, admin)).status).toBe(204);
});

test('clear, clone and drop work', async () => {
  expect((await shared.addPerson({ name: 'ann' })).status).toBe(201);
  expect((await shared.call('DELETE', CLEAR)).status).toBe(204);
  expect(await Promise.all([1, 2, 3].map(() => results(shared, 'g.V().count()')))).toEqual([
    [0],
    [0],
    [0],
  ]);

  const clone = fresh();
  expect((await clone.call('POST', `?clone_graph_name=${shared.name}`, {})).status).toBe(201);
  expect(await record(clone)).toMatchObject({
    origin: 'created',
    status: { state: 'READY', ready: 3 },
  });
  expect((await clone.drop()).status).toBe(204);
  for (const graph of [clone, ...direct(clone)])
    expect((await graph.call('GET', '')).status).toBe(404);
});

test('a create that the engine refuses leaves nothing', async () => {
  const graph = fresh();
  const refused = await graph.create({ 'schema.init_template': 'absent' });
  expect(refused.status).toBeGreaterThanOrEqual(400);
  await expect(record(graph)).rejects.toMatchObject({ problem: { code: 'not-found' } });
  for (const one of [graph, ...direct(graph)]) expect((await one.call('GET', '')).status).toBe(404);
});

test('wrong credentials create, change and drop nothing', async () => {
  const unborn = fresh();
  const history = async (name: string) =>
    (await cluster.api.listEvents({ query: { name, kind: 'graph' } })).items;
  const before = await history(shared.name);
  for (const credentials of [{}, basic(username, 'wrong')]) {
    const intruder = graphClient(url, shared.name, credentials);
    const answers = [
      await graphClient(url, unborn.name, credentials).create(),
      await intruder.drop(),
      await intruder.call('POST', '/schema/propertykeys', { name: 'intruded' }),
      await intruder.call('GET', ''),
    ];
    expect(answers.map(({ status, body }) => [status, body.status])).toEqual(
      Array(4).fill([401, undefined]),
    );
  }
  expect([await history(shared.name), await history(unborn.name)]).toEqual([before, []]);
  expect((await direct(unborn)[0].call('GET', '')).status).toBe(404);
});

test('a schema change made by a script runs on the master, and can be used at once', async () => {
  const script =
    's = graph.schema(); s.propertyKey("scripted").asText().create(); s.vertexLabel("person").properties("scripted").nullableKeys("scripted").append(); 1';
  const answer = await shared.gremlin(script);
  expect([answer.status, replicaOf(answer)]).toEqual([200, new URL(servers[0].url).host]);
  const writes = await Promise.all(
    ['a', 'b', 'c'].map((name) => shared.addPerson({ name, scripted: 'x' })),
  );
  expect(writes.map(({ status }) => status)).toEqual([201, 201, 201]);
});

test('a label is changed and at once written with, 50 times, and every server lists the same schema', async () => {
  const graph = fresh();
  const names = ['name', ...Array.from({ length: 50 }, (_, round) => `p${round}`)];
  const properties = Object.fromEntries(names.map((name) => [name, 'text' as const]));
  const schema = { properties, vertices: { person: { properties: ['name'], key: ['name'] } } };
  await cluster.api.createGraph({
    params: cluster.graph(graph.name),
    query: { timeout: '2m' },
    body: { schema },
  });
  const writers = new Set<string | null>();
  for (let round = 0; round < 50; round++) {
    await graph.appendToPeople(`p${round}`);
    const writes = await Promise.all(
      ['a', 'b', 'c'].map((name) => graph.addPerson({ name, [`p${round}`]: 'x' })),
    );
    expect(writes.map(({ status, body }) => body.message ?? status)).toEqual([201, 201, 201]);
    for (const write of writes) writers.add(replicaOf(write));
  }
  expect(writers.size).toBe(3);

  await cluster.untilGraph(graph.name, 'READY');
  for (const server of direct(graph)) {
    const { propertykeys, vertexlabels } = await server.ok('GET', '/schema');
    const keys = propertykeys.map(({ name }: { name: string }) => name);
    expect([keys.sort(), vertexlabels[0].properties.sort()]).toEqual([
      names.toSorted(),
      names.toSorted(),
    ]);
  }
});

test("callers' drops that arrive at once all succeed, and the master still runs its tasks", async () => {
  const graphs = [await created(), await created(), await created(), await created()];
  const answers = await Promise.all(graphs.map((graph) => graph.drop()));
  expect(answers.map(({ status }) => status)).toEqual([204, 204, 204, 204]);
  const { task_id } = await shared.ok('POST', '/jobs/gremlin', { gremlin: '1 + 1' });
  expect(await taskEnd(shared, task_id)).toMatchObject({ task_status: 'success' });
});

test('a drop is not told that its graph is gone while an earlier one may yet fail', async () => {
  const graph = await created();
  // The first drop waits for this gateway, which never hears of it.
  const params = { ...cluster.params, gateway: 'deaf' };
  const watch = { connected: true, position: null, reconnects: 0 };
  await cluster.api.renewGateway({ params, body: { url: 'http://127.0.0.1:1', watch } });
  const first = graph.drop();
  await cluster.untilGraph(graph.name, 'DROPPING');
  expect(await graph.drop()).toMatchObject({
    status: 409,
    body: { message: expect.stringContaining('is being dropped') },
  });
  await cluster.api.leaveGateway({ params });
  expect((await first).status).toBe(204);
  expect((await graph.drop()).body.message).toMatch(/(does not|doesn't) exist/);
});

test('a write that has waited 10 s for a store is not acknowledged, but a read is, and a write that was slow to arrive', async () => {
  const thawed = stallStore();
  const stalled = Promise.all([
    shared.addPerson({ name: 'stalled' }),
    shared.gremlin("g.addV('person').property('name', 'stalled script')"),
    shared.call('GET', "/cypher?cypher=CREATE (n:person {name: 'stalled Cypher'})"),
  ]);
  const read = shared.gremlin('g.V().limit(1).count()');
  await thawed;
  for (const answer of await stalled)
    expect(answer).toMatchObject({
      status: 504,
      body: { message: expect.stringContaining('may or may not have run') },
    });
  expect((await read).status).toBe(200);

  const text = JSON.stringify({ label: 'person', properties: { name: 'slow' } });
  const slow = await fetch(`${url}/graphspaces/DEFAULT/graphs/${shared.name}/graph/vertices`, {
    method: 'POST',
    headers: { ...admin, 'content-type': 'application/json' },
    duplex: 'half',
    body: (async function* () {
      yield Buffer.from(text.slice(0, 9));
      await setTimeout(STORE_GIVES_UP_MS);
      yield Buffer.from(text.slice(9));
    })(),
  });
  expect(slow.status).toBe(201);
});

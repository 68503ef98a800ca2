// A graph that was there first, with the shipped cache on and the log off, and nobody at the controls.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { STORAGE, VERSION } from '../../scripts/engines/janusgraph-config.mjs';
import { cacheDir, java11 } from '../../scripts/engines/toolchain.mjs';
import type { Cluster } from '../support/cluster.ts';
import { http } from '../support/http.ts';
import {
  discardGraph,
  freshGraph,
  keyspaces,
  startJanusCluster,
  stockCreate,
} from '../support/janus-cluster.ts';
import { signedIn } from '../support/janus-socket.ts';
import { credentials, engineEnv, groovy, openSearch, servers } from '../support/janusgraph.ts';
import { replicaOf } from '../support/native.ts';
import { startProxy, watchSockets } from '../support/proxy.ts';
import { guarded } from '../support/queries.ts';
import { until } from '../support/until.ts';

const { name } = freshGraph('shop');
const INDEX = `/${name}_people`;
const aliases = { g: `${name}_traversal` };
const { username, password } = credentials;
let cluster: Cluster;

const post = (gremlin: string, more: object = { aliases }, secret = password) =>
  http(
    'POST',
    cluster.gateways[0].url,
    { gremlin, ...more },
    { authorization: `Basic ${btoa(`${username}:${secret}`)}` },
  );
const onGraph = (server: number, body: string) =>
  groovy(server, `def graph = ConfiguredGraphFactory.open(input)\n${body}`, name);
const managing = (server: number, body: string) =>
  onGraph(
    server,
    `def m = graph.openManagement(); try { ${body} } finally { if (m.isOpen()) m.rollback() }`,
  );
const index = () => cluster.api.getIndex({ params: { ...cluster.graph(name), index: 'people' } });
const history = async () =>
  (await cluster.api.listEvents({ query: { name, limit: 200 } })).items
    .map(({ message }) => message)
    .join('\n');
const counted = async () => {
  await openSearch('POST', `${INDEX}/_refresh`);
  return (await openSearch('GET', `${INDEX}/_count`)).body.count;
};

beforeAll(async () => {
  await stockCreate(0, name, ['people'], { 'cache.db-cache-size': '10000000' });
  await managing(
    0,
    "m.makeVertexLabel('item').make(); m.makePropertyKey('n').dataType(Integer).make(); m.commit()",
  );
  cluster = await startJanusCluster();
  await cluster.addIndexer({
    flags: ['--engine', 'janusgraph', '--routine-every', '5s'],
    env: engineEnv,
  });
  await until(
    'it is ready on both',
    async () => (await cluster.untilGraph(name, 'READY')).status.ready === 2,
    120_000,
  );
});
afterAll(async () => {
  await cluster?.stop();
  await discardGraph(name);
});

test('a client that reads and adds 1 loses no increment, on either server', async () => {
  const id = await onGraph(
    0,
    "def tx = graph.newTransaction(); def v = tx.addVertex('n', 0); tx.commit(); v.id()",
  );
  const replicas = new Set();
  for (let round = 0; round < 40; round++) {
    const read = await post(`g.V(${id}).values('n')`);
    expect(read.body.result.data['@value'][0]['@value']).toBe(round);
    replicas.add(replicaOf(read));
    await post(`g.V(${id}).property('n', n).iterate()`, { aliases, bindings: { n: round + 1 } });
  }
  expect(replicas.size).toBe(2);
  expect(await history()).toContain('switch off its database cache');
});

test('a bulk load that the index lost is mended by the schedule, and the history says so', async () => {
  await openSearch('PUT', `${INDEX}/_settings`, { 'index.blocks.write': true });
  await onGraph(
    0,
    "def tx = graph.buildTransaction().enableBatchLoading().start(); 100.times { tx.addVertex('name', 'bulk ' + it) }; tx.commit()",
  );
  expect(await counted()).toBe(0);
  await openSearch('PUT', `${INDEX}/_settings`, { 'index.blocks.write': false });
  await expect.poll(counted, { timeout: 90_000 }).toBe(100);
  await expect.poll(history).toMatch(/A routine verify found \d+ missing/);
  const vertices = await onGraph(0, 'graph.traversal().V().count().next()');
  await until('a verify counts each vertex once', async () => {
    const { verify } = await index();
    return verify?.state === 'done' && verify.checked === vertices;
  });
});

test('an index that is deleted under writes is rebuilt, and is not called current until it is whole', async () => {
  await cluster.api.protectIndex({ params: { ...cluster.graph(name), index: 'people' } });
  await until('it is protected', async () => !(await index()).unprotected, 60_000);
  const write = () =>
    onGraph(1, "def tx = graph.newTransaction(); tx.addVertex('name', 'late'); tx.commit()");
  await openSearch('DELETE', INDEX);
  await write();
  await until('that is seen', async () => (await index()).refusal, 60_000);
  await until(
    'it is filled',
    async () => {
      await write();
      const { refusal, fill } = await index();
      return !refusal && !fill;
    },
    120_000,
  );
  await openSearch('POST', `${INDEX}/_refresh`);
  expect(await onGraph(0, "graph.indexQuery('people', 'v.name:bulk').vertexTotals()")).toBe(100);
  expect((await openSearch('GET', '/*spare*')).body).toEqual({});
  expect((await openSearch('GET', INDEX)).body[INDEX.slice(1)].mappings.properties).toEqual({
    all: { type: 'text' },
    name: { type: 'text', copy_to: ['all'] },
  });
});

test('a schema change over several requests of a session is on every replica when its commit is answered', async () => {
  const [raw, session] = [await signedIn(cluster.gateways[0].url), randomUUID()];
  for (const script of [
    `graph = ConfiguredGraphFactory.open('${name}'); 0`,
    'm = graph.openManagement(); 0',
    "m.addProperties(m.getVertexLabel('item'), m.getPropertyKey('n')); 0",
    'm.commit()',
  ])
    expect(await raw.run(script, { session })).toMatchObject({ code: 200 });
  for (const server of [0, 1])
    expect(await managing(server, "m.getVertexLabel('item').mappedProperties()*.name()")).toEqual([
      'n',
    ]);
});

test('a constraint that is added round the gateway is found', async () => {
  await managing(
    1,
    "m.addProperties(m.getVertexLabel('item'), m.getPropertyKey('name')); m.commit()",
  );
  await expect
    .poll(() => managing(0, "m.getVertexLabel('item').mappedProperties()*.name().sort()"), {
      timeout: 60_000,
    })
    .toEqual(['n', 'name']);
  await expect
    .poll(async () => (await cluster.untilGraph(name, 'READY')).schema?.vertices?.item.properties)
    .toEqual(['n', 'name']);
});

test('sessions are spread, and leave no transaction open however they end', async () => {
  const open = () =>
    Promise.all([0, 1].map((server) => onGraph(server, 'graph.openTransactions.size()')));
  await expect.poll(open).toEqual([0, 0]);
  const sockets = await Promise.all([0, 1, 2].map(() => signedIn(cluster.gateways[0].url)));
  const sessions = sockets.map(() => [randomUUID(), randomUUID()]);
  await Promise.all(
    sockets.flatMap((raw, place) =>
      sessions[place].map((session) => raw.run('g.V().count()', { session, aliases })),
    ),
  );
  // A server that has been slow gets fewer.
  await expect.poll(open).toSatisfy(([one, other]) => one > 0 && other > 0 && one + other === 6);

  for (const session of sessions[0]) await sockets[0].answer(sockets[0].send('close', { session }));
  sockets[1].socket.close();
  sockets[2].socket.terminate();
  await expect.poll(open).toEqual([0, 0]);
});

test("the makers' Java driver works, with bytecode, transactions and scripts", async () => {
  const { stdout } = await promisify(execFile)(await java11(() => {}), [
    ...[
      '-XX:TieredStopAtLevel=1',
      '-cp',
      join(cacheDir(), `janusgraph-${VERSION}/lib/*`),
      join(import.meta.dirname, 'java/People.java'),
    ],
    ...[new URL(cluster.gateways[0].url).port, name, username, password],
  ]);
  expect(stdout).toContain('[bytecode, committed]');
});

test('a server whose script threads are all taken stays live, and goes on being proven', async () => {
  await guarded(cluster, { spareThread: false });
  const release = `System.clearProperty('held')`;
  for (const server of [0, 1]) await groovy(server, "System.setProperty('held', 'yes'); null");
  const [raw, session] = [await signedIn(cluster.gateways[0].url), randomUUID()];
  // A session has a thread of its own.
  const direct = await Promise.all(servers.map(({ url }) => signedIn(url)));
  for (const one of direct) await one.run('0', { session });
  const held = Array.from({ length: 24 }, () =>
    raw.send('eval', { gremlin: "while (System.getProperty('held')) Thread.sleep(50)" }),
  );
  try {
    const { items: before } = await cluster.api.listEvents({ query: { type: 'replica.lost' } });
    const schema = { properties: { busy: 'text' as const } };
    const { status } = await cluster.api.changeSchema({
      params: cluster.graph(name),
      query: { timeout: '2m' },
      body: { schema },
    });
    expect(status.ready).toBe(2);
    expect(raw.heard.filter(({ id }) => held.includes(id!))).toEqual([]);
    expect((await cluster.api.listEvents({ query: { type: 'replica.lost' } })).items).toEqual(
      before,
    );
  } finally {
    for (const one of direct) await one.run(release, { session });
  }
  for (const id of held) await raw.answer(id);
});

/** A name for ConfiguredGraphFactory.create, which needs a template. */
async function fromTemplate(prefix: string) {
  const made = freshGraph(prefix).name;
  onTestFinished(() => discardGraph(made));
  await groovy(
    0,
    'ConfiguredGraphFactory.createTemplateConfiguration(new org.apache.commons.configuration2.MapConfiguration(input))',
    { ...STORAGE, 'cache.db-cache': true },
  );
  onTestFinished(() => groovy(0, 'ConfiguredGraphFactory.removeTemplateConfiguration()'));
  return made;
}

const operationsOn = async (graph: string) =>
  (await cluster.api.listOperations({ params: cluster.params, query: { name: graph } })).items
    .map(({ kind, status }) => `${kind} ${status.outcome ?? status.state}`)
    .sort();

test("ConfiguredGraphFactory's create and drop are operations, for a caller whom the server accepts", async () => {
  const made = await fromTemplate('made');
  const bindings = { made };
  expect((await post('ConfiguredGraphFactory.create(made); 1', { bindings }, 'wrong')).status).toBe(
    401,
  );
  expect(await keyspaces()).not.toContain(made);
  expect(
    (await post('ConfiguredGraphFactory.create(made).traversal().V().count()', { bindings }))
      .status,
  ).toBe(200);
  for (const server of servers.keys())
    expect(
      await groovy(
        server,
        `${made}.configuration.configuration.get(org.janusgraph.graphdb.configuration.GraphDatabaseConfiguration.DB_CACHE)`,
      ),
    ).toBe(false);

  const raw = await signedIn(cluster.gateways[0].url);
  expect(await raw.run(`['${made}'].each { ConfiguredGraphFactory.drop(it) }`)).toMatchObject({
    code: 499,
    message: expect.stringContaining('of its own'),
  });
  for (let times = 0; times < 2; times++)
    expect(await raw.run(`ConfiguredGraphFactory.drop('${made}')`)).toMatchObject({ code: 200 });
  expect(await keyspaces()).not.toContain(made);
  expect(await operationsOn(made)).toEqual(['create done', 'drop done']);
});

test('each is answered, and run once, when the gateway loses its call to the coordinator', async () => {
  const made = await fromTemplate('cut');
  const proxy = await startProxy(cluster.coordinators[0].url);
  const gateway = await cluster.addGateway({ engine: 'janusgraph', via: [proxy.url] });
  onTestFinished(() => gateway.stop().finally(() => proxy.stop()));
  const raw = await signedIn(gateway.url);
  for (const kind of ['create', 'drop']) {
    // Neither can end while an agent is frozen.
    cluster.agents[1].freeze();
    const answer = raw.run(`ConfiguredGraphFactory.${kind}('${made}'); null`);
    try {
      await until(`the ${kind} begins`, async () =>
        (await operationsOn(made)).some((one) => one.startsWith(kind)),
      );
      proxy.cut((head) => !watchSockets(head));
    } finally {
      cluster.agents[1].thaw();
    }
    expect(await answer).toMatchObject({ code: 200 });
  }
  expect(await operationsOn(made)).toEqual(['create done', 'drop done']);
});

test("of two creates at once, one is refused in the engine's words", async () => {
  const made = await fromTemplate('twice');
  const create = () => post('ConfiguredGraphFactory.create(made); null', { bindings: { made } });
  const answers = await Promise.all([create(), create()]);
  expect(answers.filter(({ status }) => status !== 200).map(({ body }) => body.message)).toEqual([
    expect.stringContaining(`Configuration for graph "${made}" already exists`),
  ]);
  expect(await operationsOn(made)).toEqual(['create done']);
});

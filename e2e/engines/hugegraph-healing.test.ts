// The agents against the engine's own faults.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { down, kill, pid, servers, start, up } from '../../scripts/engines/hugegraph.mjs';
import type { Cluster } from '../support/cluster.ts';
import { http } from '../support/http.ts';
import {
  asAdmin,
  freshGraph,
  native,
  nativeCreate,
  nativeDrop,
  onEachServer,
  restartCommand,
  shippedFlags,
  startStockCluster,
} from '../support/hugegraph.ts';
import { graphClient, replicaOf } from '../support/native.ts';
import { until } from '../support/until.ts';

const ids = servers.map(({ url }) => new URL(url).host);
const shared = freshGraph('heal');
let cluster: Cluster;

const viaGateway = (name: string) => graphClient(cluster.gateways[0].url, name, asAdmin());
const create = (name: string, body?: object) =>
  http('PUT', `${cluster.graphUrl(name)}?timeout=2m`, body);
const configure = (settings: object) =>
  cluster.api.declareCluster({ params: cluster.params, body: { engine: 'hugegraph', settings } });
const openAlert = (kind: string) =>
  until(
    `${kind} is raised`,
    async () => {
      return (await cluster.api.listAlerts({ query: { kind, state: 'open' } })).items[0];
    },
    90_000,
  );
const history = async (query = {}) =>
  (await cluster.api.listEvents({ query: { ...query, limit: 200 } })).items.map(
    ({ message }) => message,
  );
const appendOn = (server: number, key: string) =>
  onEachServer(shared.name)[server].ok('PUT', '/schema/vertexlabels/person?action=append', {
    name: 'person',
    properties: [key],
    nullable_keys: [key],
  });
const readyAt = (generation: number) =>
  until(
    `generation ${generation} is ready`,
    async () => (await cluster.untilGraph(shared.name, 'READY')).generation === generation,
  );

beforeAll(async () => {
  // The store is killed here, and other files' drops can leave it unable to start: see docs/hugegraph.md.
  await down();
  cluster = await startStockCluster({}, ['--restart-command', restartCommand(), ...shippedFlags]);
  await create(shared.name, {
    template: 'social',
    schema: { properties: { email: 'text', phone: 'text' } },
  });
});
afterAll(async () => {
  await cluster.stop();
  // It is deaf.
  await kill('server2');
  await up();
});

test('a change made directly on a worker is found and healed everywhere', async () => {
  await appendOn(1, 'email');
  await readyAt(2);
  for (const graph of onEachServer(shared.name)) {
    expect((await graph.addPerson({ name: 'ada', email: 'a@example.org' })).status).toBe(201);
  }
});

test('where the cluster is only observed, stale servers are routed around, and the alert says what would heal them', async () => {
  await configure({ observe: true });
  const { revision } = await cluster.untilGraph(shared.name, 'READY');
  await until('the agents have the setting', async () =>
    (await cluster.api.listReplicas({ params: cluster.params })).items.every(
      ({ vitals }) => vitals!.revision >= revision,
    ),
  );
  await appendOn(2, 'phone');
  expect((await openAlert('schemaDiverged')).advice).toMatch(/observe/);
  const { items: stale } = await cluster.api.listBindings({
    params: cluster.params,
    query: { state: 'STALE' },
  });
  expect(
    stale.map(({ id, schema }) => [id, schema!.vertices!.person.properties!.includes('phone')]),
  ).toEqual([
    [ids[0], false],
    [ids[1], false],
  ]);
  for (let round = 0; round < 6; round++) {
    const answer = await viaGateway(shared.name).addPerson({ name: 'bob', phone: '1' });
    expect([answer.status, replicaOf(answer)]).toEqual([201, ids[2]]);
  }

  await configure({ observe: false });
  await readyAt(3);
  await until(
    'the alert resolves',
    async () =>
      !(await cluster.api.listAlerts({ query: { kind: 'schemaDiverged', state: 'open' } })).total,
  );
});

test('a change through the API keeps one that was made behind its back a moment before', async () => {
  await onEachServer(shared.name)[1].ok('PUT', '/schema/edgelabels/knows?action=append', {
    name: 'knows',
    properties: ['city'],
    nullable_keys: ['city'],
  });
  const schema = { edges: { knows: { properties: ['email'] } } };
  await cluster.api.changeSchema({ params: cluster.graph(shared.name), body: { schema } });
  // The answer waits only a few seconds for a server that is catching up.
  await cluster.untilGraph(shared.name, 'READY');
  for (const graph of onEachServer(shared.name)) {
    expect((await graph.ok('GET', '/schema/edgelabels/knows')).properties.sort()).toEqual([
      'city',
      'email',
      'since',
    ]);
  }
});

test('while the store is down no scan is answered with too little, and the replicas say why', async () => {
  const count = async () =>
    (await viaGateway(shared.name).gremlin('g.V().count()')).body.result?.data[0];
  const before = await count();
  expect(before).toBeGreaterThan(0);
  await kill('store');
  const errors = async () =>
    (await cluster.api.listReplicas({ params: cluster.params })).items.map(({ error }) => error);
  await expect
    .poll(errors, { timeout: 30_000 })
    .toEqual(Array(3).fill(expect.stringContaining('cannot reach a store')));
  const counts = Promise.all(Array.from({ length: 40 }, count));
  await start('store');
  // One that is held for too long gets 503.
  expect((await counts).filter((one) => one !== undefined && one !== before)).toEqual([]);
  await expect.poll(count, { timeout: 90_000 }).toBe(before);
  for (const id of ids) await cluster.untilReplica(id, 'live');
  // The sandbox would not let a script open the connection for these again.
  for (const graph of onEachServer(shared.name))
    expect((await graph.gremlin("g.V('1:a', '1:b')")).body).toHaveProperty('result');
});

test("a graph whose name was used before is whole after a store's restart, though an agent is away", async () => {
  const { name } = freshGraph('again');
  const graph = viaGateway(name);
  for (const isLast of [false, true]) {
    await create(name, { template: 'social' });
    for (let n = 0; n < 40; n++)
      expect((await graph.addPerson({ name: `p${n}` })).status).toBe(201);
    if (!isLast) await http('DELETE', `${cluster.graphUrl(name)}?timeout=2m`);
  }
  const away = cluster.agents.find(({ args }) => args.at(-3) === servers[2].url)!;
  await away.stop();
  await kill('store');
  await cluster.untilReplica(ids[0], 'lost');

  const started = start('store');
  const counts: number[] = [];
  await until(
    'twenty scans are answered',
    async () => {
      const { vertices } = (await graph.get('/graph/vertices')).body;
      return vertices && counts.push(vertices.length) === 20;
    },
    120_000,
  );
  await Promise.all([started, away.start()]);
  expect(counts).toEqual(Array(20).fill(40));
  for (const id of ids) await cluster.untilReplica(id, 'live');
});

/** As when a script is the first to need them after a loss, gRPC meets the sandbox on the script's thread. */
const breakChannels = (channels: string) =>
  onEachServer(shared.name)[1].gremlin(`
    import org.apache.hugegraph.pd.client.PDClient
    import org.apache.hugegraph.store.client.grpc.AbstractGrpcClient
    def inner = io.grpc.internal.ForwardingManagedChannel.getDeclaredField('delegate')
    inner.accessible = true
    def channels = [${channels}].flatten()
    channels.each { inner.get(it).@syncContext.execute { System.getProperty('io.grpc.netty.useCustomAllocator') } }
    channels.size()`);
const forgetPd = () =>
  onEachServer(shared.name)[1].gremlin(
    'org.apache.hugegraph.backend.store.hstore.HstoreSessionsImpl.defaultPdClient.closeStub(false)',
  );

test.each([
  ['PD', () => breakChannels('PDClient.channel').then(forgetPd)],
  ['a store', () => breakChannels('AbstractGrpcClient.channels.values()')],
])('a server whose connection to %s a script has broken is restarted', async (_, harm) => {
  const running = pid('server2');
  expect((await harm()).body).toHaveProperty('result');
  await until('the server is stopped', () => pid('server2') !== running, 30_000);
  await until(
    'it is back in service',
    async () =>
      (await cluster.api.getReplica({ params: { ...cluster.params, replica: ids[1] } })).state ===
      'live',
    180_000,
  );
  await until(
    'it is ready on three',
    async () => (await cluster.untilGraph(shared.name, 'READY')).status.ready === 3,
  );
  expect(await history()).toContainEqual(expect.stringContaining('sandbox has broken'));
});

test('after PD is killed and restarted, a new graph is READY on all three servers with no restart of theirs', async () => {
  await kill('pd');
  await start('pd');
  const { name } = freshGraph('heal');
  await until(
    'the create is taken',
    async () => (await http('PUT', `${cluster.graphUrl(name)}?wait=none`)).status === 202,
    120_000,
  );
  await until(
    'it is ready on three',
    async () => (await cluster.untilGraph(name, 'READY')).status.ready === 3,
    180_000,
  );
  for (const graph of onEachServer(name))
    expect((await graph.gremlin('g.V().limit(1)')).status).toBe(200);

  // The workers miss the drop as well, and their agents make them let go.
  expect((await http('DELETE', `${cluster.graphUrl(name)}?timeout=2m`)).status).toBe(200);
  for (const graph of onEachServer(name)) expect((await graph.call('GET', '')).status).toBe(404);
});

test('a drop behind our back that the deaf servers missed is noticed, and the graph is not made again', async () => {
  const graph = freshGraph('heal');
  expect((await create(graph.name)).status).toBe(201);
  await nativeDrop(graph);
  await until(
    'the missed drop is raised',
    async () =>
      (await cluster.api.listAlerts({ query: { kind: 'dropMissed', name: graph.name } })).total,
    120_000,
  );
  expect((await cluster.untilGraph(graph.name, 'FAILED')).status.error).toContain('does not exist');
  expect((await onEachServer(graph.name)[0].call('GET', '')).status).toBe(404);
});

test("callers of the gateway never get another's answer from a server that is crossed, and it is cured", async () => {
  const outcomes = new Set<string>();
  const echo = async (value: string) => {
    const { status, body } = await viaGateway(shared.name).gremlin(`g.inject('${value}')`);
    outcomes.add(status === 200 ? String(body.result.data[0] === value) : String(status));
  };
  for (let round = 0; round < 3; round++) {
    await native(2, 'POST', '/gremlin', { gremlin: '1', aliases: { g: '__g_DEFAULT-absent' } });
    await Promise.all(Array.from({ length: 12 }, (_, place) => echo(`echo ${round} ${place}`)));
  }
  expect([...outcomes].sort()).toEqual(['502', 'true']);
  await until(
    'all are answered again',
    async () => {
      outcomes.clear();
      await Promise.all(Array.from({ length: 12 }, (_, place) => echo(`later ${place}`)));
      return String([...outcomes]) === 'true';
    },
    120_000,
  );
});

test('a deaf server that cannot bind a graph is drained, restarted and back in service, with no operator', async () => {
  const restarts = async () =>
    (await history({ kind: 'replica' })).filter((one) => one.includes('restarts the server'));
  const before = await restarts();
  const graph = freshGraph('heal');
  await kill('server3');
  await cluster.untilReplica(ids[2], 'lost');
  await configure({ markers: 'none' });
  const agent = cluster.agents.find(({ args }) => args.at(-3) === servers[2].url)!;
  await agent.stop();
  expect((await nativeCreate(graph)).status).toBe(201);
  await start('server3');
  await kill('pd');
  await start('pd');
  await until(
    'the master reaches PD',
    async () => (await native(0, 'GET', '/graphspaces/DEFAULT/graphs')).status === 200,
    90_000,
  );
  await configure({ markers: 'all' });
  await agent.start();

  await until(
    'it is ready on three',
    async () => (await cluster.untilGraph(graph.name, 'READY')).status.ready === 3,
    120_000,
  );
  expect(await restarts()).toEqual([expect.stringContaining(ids[2]), ...before]);
  await nativeDrop(graph);
});

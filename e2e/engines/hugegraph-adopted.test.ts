// Graphs that were made with default settings before Graphwarden came, on servers that show only their REST port.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { kill, password, servers, start, up } from '../../scripts/engines/hugegraph.mjs';
import type { Cluster } from '../support/cluster.ts';
import { http } from '../support/http.ts';
import {
  asAdmin,
  freshGraph,
  native,
  nativeCreate,
  nativeDrop,
  onEachServer,
  shippedFlags,
  startStockCluster,
} from '../support/hugegraph.ts';
import { graphClient, replicaOf } from '../support/native.ts';
import type { GraphClient } from '../support/native.ts';
import { runCli } from '../support/part.ts';
import { until } from '../support/until.ts';

const CLEAR = "/clear?confirm_message=I'm sure to delete all data";
const [sales, cleared] = ['sales', 'cleared'].map(freshGraph);
const ids = servers.map(({ url }) => new URL(url).host);
let cluster: Cluster;
let doctor: { code: number | null; stdout: string };
let graph: GraphClient;

const viaGateway = (name: string, space?: string) =>
  graphClient(cluster.gateways[0].url, name, asAdmin(), space);
const times = <T>(count: number, call: () => Promise<T>) =>
  Promise.all(Array.from({ length: count }, call));
const readyOnAll = (name: string) =>
  until(
    `${name} is ready on three`,
    async () => (await cluster.untilGraph(name, 'READY')).status.ready === 3,
    180_000,
  );
const results = async (one: GraphClient, script: string) => {
  const { body } = await one.gremlin(script);
  return body.result?.data ?? body;
};

/** What 30 reads of Ada give, by REST and by Gremlin, and from how many replicas. */
async function readAda(client: GraphClient) {
  const rest = await times(15, () => client.get('/graph/vertices/"1:ada"'));
  const scripts = await times(15, () => client.gremlin("g.V('1:ada').values('city')"));
  const cities = [
    ...rest.map(({ body }) => body.properties?.city),
    ...scripts.map(({ body }) => body.result.data[0]),
  ];
  return {
    cities: [...new Set(cities)],
    replicas: new Set([...rest, ...scripts].map(replicaOf)).size,
  };
}

beforeAll(async () => {
  await up();
  for (const one of [sales, cleared]) {
    expect((await nativeCreate(one)).status).toBe(201);
    const [master] = onEachServer(one.name);
    await master.addPeople();
    await master.addKey('city');
    await master.appendToPeople('city');
    await master.addPerson({ name: 'ada', city: 'London' });
    await master.ok('POST', '/schema/vertexlabels', { name: 'item' });
  }
  for (const one of onEachServer(sales.name)) await one.ok('GET', '/graph/vertices/"1:ada"');
  doctor = await runCli(['doctor', '--engine', 'hugegraph', ...shippedFlags], {
    GRAPHWARDEN_ENGINE_PASSWORD: password(),
  });
  // This one loads both graphs as it starts, and so does not bind them.
  await kill('server3');
  await start('server3');
  cluster = await startStockCluster();
  graph = viaGateway(sales.name);
  for (const { name } of [sales, cleared]) await readyOnAll(name);
});

afterAll(async () => {
  await cluster?.stop();
  await up();
  for (const one of [sales, cleared]) await nativeDrop(one);
});

test('doctor says beforehand what adoption changes, and who needs the Gremlin port', () => {
  for (const words of [
    'switch off its vertex and edge caches',
    'worker id',
    'mark its settings',
    'host: 0.0.0.0',
  ])
    expect(doctor.stdout).toContain(words);
  expect(doctor.stdout).not.toContain('cannot be used');
});

test('the history says what was changed', async () => {
  const { items } = await cluster.api.listEvents({ query: { name: sales.name, limit: 200 } });
  const history = items.map(({ message }) => message).join('\n');
  expect(history).toContain('switch off its vertex and edge caches');
  expect(history).toContain('have every server open it again');
});

test('every replica reads an update at once', async () => {
  // Each is asked for by name, as the gateway spares a replica that has been slow.
  const clients = ids.map((id) =>
    graphClient(cluster.gateways[0].url, sales.name, { ...asAdmin(), 'x-graphwarden-replica': id }),
  );
  const readOnEach = () => Promise.all(clients.map(readAda));
  const everywhere = (city: string) => ids.map(() => ({ cities: [city], replicas: 1 }));
  await expect.poll(readOnEach).toEqual(everywhere('London'));
  await graph.addPerson({ name: 'ada', city: 'Paris' });
  expect(await readOnEach()).toEqual(everywhere('Paris'));
});

test('a label that gains a property has it on every replica, for vertices that were read before too', async () => {
  await graph.addKey('phone');
  await graph.appendToPeople('phone');
  await readyOnAll(sales.name);
  for (const one of onEachServer(sales.name))
    await one.ok('PUT', '/graph/vertices/"1:ada"?action=append', {
      label: 'person',
      properties: { phone: '1' },
    });
});

test('servers that add vertices in step draw different ids, whoever calls them', async () => {
  const batch = Array(50).fill({ label: 'item', properties: {} });
  for (let round = 0; round < 20; round++)
    await Promise.all(
      onEachServer(sales.name).map((one) => one.ok('POST', '/graph/vertices/batch', batch)),
    );
  expect(await results(graph, "g.V().hasLabel('item').count()")).toEqual([3000]);
  // They differ for this reason, and not by luck.
  expect(
    await results(
      graph,
      "g.V().hasLabel('item').id().toList().collect { it.asLong() >> 12 & 1023 }.unique().sort()",
    ),
  ).toEqual([1, 2, 3]);
});

test('a mode is set on every replica, also on one that restarts', async () => {
  const modes = () =>
    Promise.all(onEachServer(sales.name).map(async (one) => (await one.ok('GET', '/mode')).mode));
  await graph.ok('PUT', '/mode', '"RESTORING"');
  const restored = await times(9, () =>
    graph.post('/graph/vertices', { id: 7, label: 'item', properties: {} }),
  );
  expect(restored.map(({ status }) => status)).toEqual(Array(9).fill(201));
  await kill('server2');
  await cluster.untilReplica(ids[1], 'lost');
  await start('server2');
  await readyOnAll(sales.name);
  expect(await modes()).toEqual(Array(3).fill('RESTORING'));
  await graph.ok('PUT', '/mode', '"NONE"');
  await readyOnAll(sales.name);
  expect(await modes()).toEqual(Array(3).fill('NONE'));
});

test('after a clear and a restart of the master, new keys replace none, and indexes are built', async () => {
  const other = viaGateway(cleared.name);
  await readAda(other);
  await other.ok('DELETE', CLEAR);
  expect((await readAda(other)).cities).toEqual([undefined]);
  await other.addPerson({ name: 'ada', city: 'Rome' });
  // This clear goes round Graphwarden.
  await onEachServer(sales.name)[0].ok('DELETE', CLEAR);
  await graph.addPerson({ name: 'ada', city: 'Rome' });

  await kill('server1');
  await cluster.untilReplica(ids[0], 'lost');
  await start('server1');
  for (const one of [graph, other]) {
    await readyOnAll(one.name);
    for (const key of ['first', 'second']) await one.addKey(key);
    const index = {
      name: 'byCity',
      base_type: 'VERTEX_LABEL',
      base_value: 'person',
      index_type: 'SECONDARY',
      fields: ['city'],
    };
    const { task_id } = await one.ok('POST', '/schema/indexlabels', index);
    await expect
      .poll(async () => (await one.ok('GET', `/tasks/${task_id}`)).task_status, { timeout: 60_000 })
      .toBe('success');
    const { propertykeys } = await one.ok('GET', '/schema/propertykeys');
    expect(propertykeys.map(({ name }: { name: string }) => name)).toEqual(
      expect.arrayContaining(['name', 'city', 'first', 'second']),
    );
    expect(await results(one, "g.V().has('person', 'city', 'Rome').values('name')")).toEqual([
      'ada',
    ]);
  }
});

test("labels get the ids that one server would give, as the makers' examples expect", async () => {
  const fresh = viaGateway(freshGraph('ids').name);
  await fresh.create();
  const made = [];
  for (const name of ['person', 'software', 'city'])
    made.push((await fresh.ok('POST', '/schema/vertexlabels', { name })).id);
  await fresh.drop();
  expect(made).toEqual([1, 2, 3]);
});

test('a script keeps its imports, methods and long numbers on its way through REST', async () => {
  const url = `${cluster.gateways[0].url}/gremlin`;
  const gremlin =
    'import java.time.Duration\ndef next(n) { n + 1 }\n[next(big), Duration.ofMinutes(1).seconds]';
  const body = `{"gremlin":${JSON.stringify(gremlin)},"bindings":{"big":9007199254740993}}`;
  const answer = await fetch(url, {
    method: 'POST',
    headers: { ...asAdmin(), 'content-type': 'application/json' },
    body,
  });
  expect(await answer.text()).toContain('"data":[9007199254740994,60]');
  const query = new URLSearchParams({
    gremlin: 'g.inject(x).map { it.get() }',
    'bindings.x': 'é',
    'aliases.g': `__g_${sales.name}`,
  });
  expect((await http('GET', `${url}?${query}`, undefined, asAdmin())).body.result.data).toEqual([
    'é',
  ]);
});

test('a graph space is deleted with its graphs, and never with those of a space whose name it begins', async () => {
  const short = freshGraph('space').name;
  const long = `${short}x`;
  const spaceUrl = (space: string) => `${cluster.gateways[0].url}/graphspaces/${space}`;
  for (const name of [short, long]) {
    const limits = {
      cpu_limit: 1,
      memory_limit: 1,
      storage_limit: 1,
      max_graph_number: 5,
      max_role_number: 5,
    };
    expect(
      (await http('POST', spaceUrl(''), { name, nickname: name, ...limits }, asAdmin())).status,
    ).toBe(201);
    expect((await viaGateway('inner', name).create()).status).toBe(201);
  }
  expect((await viaGateway('second', long).create()).status).toBe(201);
  const remove = (space: string) => http('DELETE', spaceUrl(space), undefined, asAdmin());
  expect(await remove(short)).toMatchObject({
    status: 409,
    body: { message: expect.stringContaining(`${long}/`) },
  });
  for (const space of [long, short]) {
    expect((await viaGateway('inner', space).get('/schema')).status).toBe(200);
    expect((await remove(space)).status).toBe(204);
    const left = await cluster.api.listGraphs({ params: cluster.params, query: { space } });
    expect(left.items).toEqual([]);
    for (const server of [0, 1, 2]) {
      const open = Object.keys((await native(server, 'GET', '/metrics/backend')).body);
      expect(open.filter((graph) => graph.startsWith(`${space}-`))).toEqual([]);
    }
  }
});

test('a detach undoes what adoption changed', async () => {
  const [master] = onEachServer(cleared.name);
  const settings = `org.apache.hugegraph.meta.MetaManager.instance().getGraphConfig('DEFAULT', '${cleared.name}').keySet().grep(~/alias.*|graphwarden.*|.*cache.*/).sort()`;
  const worker =
    'org.apache.hugegraph.backend.id.SnowflakeIdGenerator.instance(graph).generate().asLong() >> 12 & 1023';
  expect(await results(master, settings)).toEqual([
    'alias.graph.id',
    'edge.cache_capacity',
    'graphwarden.replaced',
    'vertex.cache_capacity',
  ]);
  await cluster.api.detachCluster({ params: cluster.params, query: { timeout: '2m' } });
  expect(await results(master, settings)).toEqual([]);
  for (const one of onEachServer(cleared.name)) expect(await results(one, worker)).toEqual([0]);

  // The servers are as shipped again, so a graph that is only observed keeps to one of them.
  const other = viaGateway(cleared.name);
  await expect.poll(async () => (await readAda(other)).replicas).toBe(1);
  await other.addPerson({ name: 'ada', city: 'Oslo' });
  expect(await readAda(other)).toEqual({ cities: ['Oslo'], replicas: 1 });
});

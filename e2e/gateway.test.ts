import { afterAll, beforeAll, expect, test } from 'vitest';
import type { ClusterSettings } from '../server/contract/cluster.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { http } from './support/http.ts';
import { graphClient, replicaOf } from './support/native.ts';
import type { GraphClient } from './support/native.ts';
import { runCli } from './support/part.ts';
import { startProxy, watchSockets } from './support/proxy.ts';
import type { Proxy } from './support/proxy.ts';
import { scratchFolder } from './support/scratch.ts';
import { until } from './support/until.ts';

let cluster: Cluster;
/** Between the second gateway and the coordinator. */
let proxy: Proxy;
const via = (gateway: number, name: string) => graphClient(cluster.gateways[gateway].url, name);
const metrics = async (gateway: number) =>
  (await http('GET', `${cluster.gateways[gateway].metricsUrl}/metrics`)).body as string;

const configure = (settings: Partial<ClusterSettings>) =>
  cluster.api.declareCluster({ params: cluster.params, body: { engine: 'builtin', settings } });

/** The replicas that answer a burst of reads, all of which must succeed. */
async function servedBy(graph: GraphClient) {
  const answers = await Promise.all(
    Array.from({ length: 40 }, () => graph.call('GET', '/schema/propertykeys')),
  );
  expect(answers.filter(({ status }) => status !== 200)).toEqual([]);
  return [...new Set(answers.map(replicaOf))].sort();
}

beforeAll(async () => {
  cluster = await startCluster({ coordinatorFlags: ['--lease', '8s'] });
  proxy = await startProxy(cluster.coordinators[0].url);
  await Promise.all([cluster.addGateway(), cluster.addGateway({ via: [proxy.url] })]);
  expect((await via(0, 'people').create()).status).toBe(201);
  await via(0, 'people').addPeople();
});
afterAll(() => Promise.all([cluster.stop(), proxy.stop()]));

test('a natively created graph is served by every replica, and its GET has the status', async () => {
  await expect
    .poll(() => via(1, 'people').ok('GET', ''))
    .toMatchObject({ name: 'people', status: { state: 'READY', ready: 3, total: 3 } });
  expect(await servedBy(via(1, 'people'))).toEqual(['server-1', 'server-2', 'server-3']);
  expect(
    (await http('GET', `${cluster.gateways[0].url}/graphs/people/schema`)).body.vertexlabels,
  ).toHaveLength(1);
});

test('a query right after a create that did not wait is held, not refused', async () => {
  for (let round = 0; round < 5; round++) {
    const name = `quick${round}`;
    await cluster.api.createGraph({ params: cluster.graph(name), query: { wait: 'none' } });
    const answers = await Promise.all(
      [0, 1].map((gateway) => via(gateway, name).call('GET', '/graph/vertices')),
    );
    expect(answers.map(({ status }) => status)).toEqual([200, 200]);
  }
});

test('a gateway whose table lags holds a request for a new graph until it has caught up', async () => {
  proxy.refuse(watchSockets);
  await cluster.api.createGraph({ params: cluster.graph('unheard') });
  const answer = via(1, 'unheard').call('GET', '/graph/vertices');
  await until('it is held', async () => (await metrics(1)).includes('gateway_held_requests 1'));
  proxy.heal();
  expect((await answer).status).toBe(200);
});

test("a graph that does not exist is refused in the engine's words", async () => {
  for (const [method, path] of [
    ['GET', ''],
    ['GET', '/graph/vertices'],
    ['POST', '/schema/propertykeys'],
  ]) {
    const answer = await via(0, 'nope').call(
      method,
      path,
      method === 'POST' ? { name: 'a' } : undefined,
    );
    expect(answer).toMatchObject({ status: 404, body: { message: "Graph 'nope' does not exist" } });
  }
});

test('a graph that is dropped and made again is gone, then empty, at the other gateway', async () => {
  for (let round = 0; round < 2; round++) {
    expect((await via(0, 'again').create()).status).toBe(201);
    expect((await via(1, 'again').ok('GET', '/schema')).vertexlabels).toEqual([]);
    await via(1, 'again').addPeople();
    expect((await via(0, 'again').drop()).status).toBe(204);
    expect((await via(1, 'again').call('GET', '/schema')).status).toBe(404);
  }
});

test('a schema change made at one gateway can be used at once at the other', async () => {
  const before = await cluster.api.getGraph({ params: cluster.graph('people') });
  for (let round = 0; round < 5; round++) {
    await via(1 - (round % 2), 'people').addKey(`p${round}`);
    await via(round % 2, 'people').appendToPeople(`p${round}`);
    const person = await via(1 - (round % 2), 'people').addPerson({
      name: `n${round}`,
      [`p${round}`]: 'x',
    });
    expect(person.status).toBe(201);
  }
  const after = await cluster.api.getGraph({ params: cluster.graph('people') });
  expect(after.generation).toBe(before.generation + 10);
});

test('concurrent schema writes all take effect, and a refused one blocks none', async () => {
  const keys = ['c0', 'c1', 'c2', 'c3', 'c4', 'c5'];
  const refused = via(0, 'people').call('POST', '/schema/vertexlabels', {
    name: 'x',
    properties: ['absent'],
  });
  await Promise.all(keys.map((key, at) => via(at % 2, 'people').addKey(key)));
  expect(await refused).toMatchObject({
    status: 400,
    body: { message: expect.stringContaining('absent') },
  });
  const { schema } = await cluster.api.getSchema({ params: cluster.graph('people') });
  expect(Object.keys(schema!.properties!)).toEqual(expect.arrayContaining(keys));
});

test('a change goes through although the grant of its operation is lost', async () => {
  const lost = proxy.cutAt('\r\n\r\n{"replica":');
  // The operation that it never heard of would outlast this write's hold.
  await Promise.all([lost, via(1, 'people').addKey('after_a_lost_grant')]);
});

test('callers who leave while they wait for an operation leave none open', async () => {
  const leaving = new AbortController();
  const writes = ['l0', 'l1', 'l2', 'l3'].map((name) =>
    fetch(`${cluster.gateways[0].url}/graphs/people/schema/propertykeys`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ name, data_type: 'TEXT' }),
      signal: leaving.signal,
    }),
  );
  await Promise.any(writes);
  leaving.abort();
  await until('none is held', async () => (await metrics(0)).includes('gateway_held_requests 0'));
  // An open operation would outlast this write's hold.
  await via(0, 'people').addKey('after_they_left');
});

test('in an observed cluster a schema write takes no operation', async () => {
  await configure({ observe: true });
  const operations = async () =>
    (await cluster.api.listEvents({ query: { type: 'graph.schemaChanging' } })).items;
  const before = await operations();
  await via(0, 'people').addKey('observed');
  expect(await operations()).toEqual(before);
  await configure({ observe: false });
});

test('a drained replica gets no traffic', async () => {
  const params = { ...cluster.params, replica: 'server-2' };
  await cluster.api.drainReplica({ params });
  await expect.poll(() => servedBy(via(0, 'people'))).toEqual(['server-1', 'server-3']);
  await cluster.api.undrainReplica({ params });
  await expect.poll(() => servedBy(via(0, 'people'))).toHaveLength(3);
});

test('pinned routing keeps a graph on one replica, the same at both gateways', async () => {
  await configure({ routing: 'pinned' });
  const atBoth = () => Promise.all([0, 1].map((gateway) => servedBy(via(gateway, 'people'))));
  await expect.poll(async () => [...new Set((await atBoth()).flat())]).toHaveLength(1);
  await configure({ routing: 'balanced' });
  await expect.poll(() => servedBy(via(0, 'people'))).toHaveLength(3);
});

test('a killed replica fails no read, and serves again when it is back', async () => {
  const reads = servedBy(via(0, 'people'));
  await cluster.servers[0].kill();
  await reads;
  expect(await servedBy(via(0, 'people'))).not.toContain('server-1');
  await via(0, 'people').addKey('while_away');
  await cluster.servers[0].start();
  await expect.poll(() => servedBy(via(0, 'people'))).toHaveLength(3);
});

test('reads that wait on a frozen replica go elsewhere once it is lost', async () => {
  cluster.servers[2].freeze();
  expect(await servedBy(via(0, 'people'))).not.toContain('server-3');
  cluster.servers[2].thaw();
  await expect.poll(() => servedBy(via(0, 'people'))).toHaveLength(3);
});

test('health and metrics have their own port, and no label names a graph', async () => {
  const { metricsUrl } = cluster.gateways[0];
  for (const path of ['/healthz', '/readyz'])
    expect((await http('GET', metricsUrl + path)).status).toBe(200);
  const text = await metrics(0);
  expect(text).toMatch(/^graphwarden_gateway_requests_total\{kind="schema",code="2xx"\} [1-9]/m);
  expect(text).toContain('graphwarden_gateway_watch_connected 1');
  expect(text).not.toContain('people');
});

test('a gateway for another engine does not start', async () => {
  const flags = ['--coordinator', cluster.coordinators[0].url, '--data-dir', scratchFolder()];
  const { code, stderr } = await runCli([
    'gateway',
    '--engine',
    'hugegraph',
    '--port',
    0,
    '--metrics-port',
    0,
    ...flags,
  ]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('runs builtin, not hugegraph')]);
});

test('a gateway that stops cleanly leaves the cluster', async () => {
  await cluster.gateways[1].stop();
  // It does not wait long for the coordinator's answer.
  await expect
    .poll(async () => (await cluster.api.listGateways({ params: cluster.params })).items)
    .toMatchObject([{ id: 'gateway-1' }]);
});

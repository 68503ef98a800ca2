// The agents against the engine's own faults.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { kill, servers, start, up } from '../../scripts/engines/hugegraph.mjs';
import type { Cluster } from '../support/cluster.ts';
import { http } from '../support/http.ts';
import {
  asAdmin,
  freshGraph,
  native,
  nativeDrop,
  onEachServer,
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
const openAlert = (kind: string, provoke = async () => {}) =>
  until(
    `${kind} is raised`,
    async () => {
      await provoke();
      return (await cluster.api.listAlerts({ query: { kind, state: 'open' } })).items[0];
    },
    90_000,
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
  cluster = await startStockCluster();
  await create(shared.name, {
    template: 'social',
    schema: { properties: { email: 'text', phone: 'text' } },
  });
});
afterAll(async () => {
  await cluster.stop();
  // They are deaf, and one is crossed.
  await Promise.all(['server2', 'server3'].map(kill));
  await up();
});

test('a change made directly on a worker is found and healed everywhere, and leaves no marker', async () => {
  await appendOn(1, 'email');
  await readyAt(2);
  for (const graph of onEachServer(shared.name)) {
    expect((await graph.addPerson({ name: 'ada', email: 'a@example.org' })).status).toBe(201);
    await until(
      'no marker is listed',
      async () => !JSON.stringify(await graph.ok('GET', '/schema')).includes('marker'),
    );
  }
});

test('where markers are not allowed, stale servers are routed around, and the alert says what would heal them', async () => {
  await configure({ markers: 'none' });
  const { revision } = await cluster.untilGraph(shared.name, 'READY');
  await until('the agents have the setting', async () =>
    (await cluster.api.listReplicas({ params: cluster.params })).items.every(
      ({ vitals }) => vitals!.revision >= revision,
    ),
  );
  await appendOn(2, 'phone');
  expect((await openAlert('schemaDiverged')).advice).toMatch(/markers/);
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

  await configure({ markers: 'created' });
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

test("a server whose answers are crossed raises an alert, and the gateway's callers still get their own", async () => {
  // The agent's echo takes the connection that was used last. If one overlaps this call, that is a sound one.
  let againAt = 0;
  async function cross() {
    if (Date.now() < againAt) return;
    againAt = Date.now() + 15_000;
    await native(2, 'POST', '/gremlin', { gremlin: '1', aliases: { g: '__g_DEFAULT-absent' } });
  }
  expect(await openAlert('answersCrossed', cross)).toMatchObject({
    replica: ids[2],
    advice: expect.stringMatching(/restart/i),
  });
  const echoes = Array.from({ length: 30 }, (_, place) => `echo${place}`);
  const answers = await Promise.all(
    echoes.map((echo) => viaGateway(shared.name).gremlin(`g.inject('${echo}')`)),
  );
  expect(answers.map(({ body }) => body.result.data[0])).toEqual(echoes);
});

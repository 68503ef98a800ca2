import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { password, servers } from '../../scripts/engines/hugegraph.mjs';
import type { Cluster } from '../support/cluster.ts';
import { preparedDataDir } from '../support/database.ts';
import { followEvents } from '../support/events.ts';
import { http } from '../support/http.ts';
import {
  asAdmin,
  freshGraph,
  native,
  nativeCreate,
  nativeDrop,
  onEachServer,
  routeOf,
  serverFlags,
  startStockCluster,
} from '../support/hugegraph.ts';
import { graphClient } from '../support/native.ts';
import { until } from '../support/until.ts';
import { startUp } from '../support/up.ts';

const SOCIAL = { template: 'social' };
/** HugeGraph makes the graph, and then refuses a range index on text. */
const REFUSED = {
  schema: {
    properties: { name: 'text' },
    vertices: { person: { properties: ['name'] } },
    indexes: { byName: { on: 'person', kind: 'range', properties: ['name'] } },
  },
};

const made: ReturnType<typeof freshGraph>[] = [];
const fresh = () => made[made.push(freshGraph('made')) - 1];
const statuses = (answers: { status: number }[]) => answers.map(({ status }) => status);
const dropAll = async () => {
  for (const graph of made.splice(0)) await nativeDrop(graph);
};

describe('through the API', () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startStockCluster();
  });
  afterAll(() => cluster.stop().then(dropAll));

  const put = (name: string, body?: object, query = '') =>
    http('PUT', `${cluster.graphUrl(name)}?timeout=2m${query}`, body);
  const viaGateway = (name: string) => graphClient(cluster.gateways[0].url, name, asAdmin());
  const everywhere = (name: string) => [...onEachServer(name), viaGateway(name)];

  test('20 creates, each queried at once on every server and through the gateway, meet no failure', async () => {
    for (let round = 0; round < 20; round++) {
      const { name } = fresh();
      expect(await put(name)).toMatchObject({ status: 201, body: { status: { ready: 3 } } });
      const answers = await Promise.all(
        everywhere(name).map((graph) => graph.gremlin(`g.inject('${name}')`)),
      );
      expect(answers.map(({ body }) => body.result?.data ?? body)).toEqual(Array(4).fill([name]));
    }
  });

  test('20 creates with wait=none, each queried at once through the gateway, meet no failure', async () => {
    for (let round = 0; round < 20; round++) {
      const { name } = fresh();
      expect((await put(name, undefined, '&wait=none')).status).toBe(202);
      expect(await viaGateway(name).gremlin('g.V().limit(1)')).toMatchObject({
        status: 200,
        body: { result: { data: [] } },
      });
    }
  });

  test('a template is on every server when the create is answered; dropped and made again, the graph is empty', async () => {
    const { name } = fresh();
    expect((await put(name, SOCIAL)).status).toBe(201);
    for (const graph of everywhere(name))
      expect((await graph.addPerson({ name: 'ada' })).status).toBe(201);
    expect((await http('DELETE', `${cluster.graphUrl(name)}?timeout=2m`)).status).toBe(200);
    expect(
      statuses(await Promise.all(everywhere(name).map((graph) => graph.call('GET', '')))),
    ).toEqual([404, 404, 404, 404]);

    const again = await put(name);
    expect(again.status, again.body.detail).toBe(201);
    for (const graph of everywhere(name)) {
      expect(await graph.ok('GET', '/schema')).toMatchObject({
        propertykeys: [],
        vertexlabels: [],
        edgelabels: [],
      });
      expect(
        (await graph.gremlin(`g.V().toList() + g.V('1:ada').toList()`)).body.result.data,
      ).toEqual([]);
    }
  });

  test('a name that is used again and again is bound each time, although servers keep its old schema', async () => {
    const { name } = fresh();
    for (let round = 0; round < 6; round++) {
      const made = await put(name, round % 2 ? undefined : SOCIAL);
      expect(made.status, made.body.detail).toBe(201);
      expect((await http('DELETE', `${cluster.graphUrl(name)}?timeout=2m`)).status).toBe(200);
    }
  });

  test('a create whose schema fails leaves nothing on any server, and frees the name', async () => {
    const { name } = fresh();
    expect(await put(name, REFUSED)).toMatchObject({
      status: 422,
      body: { detail: expect.stringMatching(/range index/i) },
    });
    expect(
      statuses(await Promise.all(everywhere(name).map((graph) => graph.call('GET', '')))),
    ).toEqual([404, 404, 404, 404]);
    expect(await put(name, SOCIAL)).toMatchObject({ status: 201, body: { status: { ready: 3 } } });
  });

  test('a create of a name that the engine already has adopts that graph, and deletes nothing', async () => {
    const graph = fresh();
    await nativeCreate(graph);
    await onEachServer(graph.name)[0].addKey('theirs');
    expect((await put(graph.name, REFUSED)).status).toBe(409);
    expect(await cluster.untilGraph(graph.name, 'READY')).toMatchObject({ origin: 'adopted' });
    expect((await native(0, 'GET', `${routeOf(graph)}/schema/propertykeys/theirs`)).status).toBe(
      200,
    );
  });

  test('a graph from a local file cannot be dropped, and goes on serving', async () => {
    await cluster.untilGraph('hugegraph', 'READY');
    expect(await http('DELETE', cluster.graphUrl('hugegraph'))).toMatchObject({
      status: 422,
      body: { detail: expect.stringContaining('local file') },
    });
    expect((await viaGateway('hugegraph').gremlin('g.V().limit(1)')).status).toBe(200);
  });

  test("kill -9 of the master's agent while it creates ends in READY", async () => {
    const { name } = fresh();
    const events = await followEvents([cluster.coordinators[0].url]);
    const started = events.next((event) => event.name === name && event.type === 'graph.started');
    const answer = put(name, SOCIAL);
    await started;
    events.stop();
    const agent = cluster.agents.find(
      ({ args }) => args[args.indexOf('--for') + 1] === servers[0].url,
    )!;
    await agent.kill();
    await agent.start();
    expect(await answer).toMatchObject({ status: 201, body: { status: { ready: 3 } } });
    for (const graph of everywhere(name))
      expect((await graph.addPerson({ name: 'ada' })).status).toBe(201);
  });
});

test('up --observe adopts what exists, shows a stale server and one with no agent, and writes nothing', async () => {
  const graph = fresh();
  await nativeCreate(graph);
  const [master, second] = onEachServer(graph.name);
  await master.addPeople();
  await master.addKey('city');
  await second.ok('GET', '/schema/propertykeys/city');

  const flags = [
    '--engine',
    'hugegraph',
    ...serverFlags,
    '--without-agent',
    servers[2].url,
    '--observe',
  ];
  const up = await startUp([...flags, '--data-dir', await preparedDataDir()], {
    env: { GRAPHWARDEN_ENGINE_PASSWORD: password() },
  });
  try {
    const params = { cluster: 'local', space: 'DEFAULT', name: graph.name };
    const untilStates = (states: string) =>
      until(
        states,
        async () =>
          String((await up.api.getGraph({ params })).status.replicas.map(({ state }) => state)) ===
          states,
      );
    await untilStates('READY,READY,UNKNOWN');
    await master.ok('PUT', '/schema/vertexlabels/person?action=append', {
      name: 'person',
      properties: ['city'],
      nullable_keys: ['city'],
    });
    await untilStates('READY,STALE,UNKNOWN');
    await until(
      'it has given up on a refresh',
      async () => (await up.api.getGraph({ params })).status.replicas[1].attempts > 1,
    );
    for (let round = 0; round < 6; round++) {
      expect(
        (
          await graphClient(up.gatewayUrl, graph.name, asAdmin()).addPerson({
            name: 'ada',
            city: 'London',
          })
        ).status,
      ).toBe(201);
    }

    await expect(up.api.dropGraph({ params })).rejects.toThrow('only observed');
    await expect(
      up.api.createGraph({ params: { ...params, name: 'unasked' }, body: {} }),
    ).rejects.toThrow('only observed');
    // A refresh would have healed it.
    await untilStates('READY,STALE,UNKNOWN');
  } finally {
    await up.stop();
    await dropAll();
  }
});

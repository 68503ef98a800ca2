import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { EventType } from '../server/contract/event.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { followEvents } from './support/events.ts';
import { http } from './support/http.ts';
import { graphClient } from './support/native.ts';
import { hasPostgres, startPostgres } from './support/postgres.ts';
import { until } from './support/until.ts';

const GOOD = { template: 'social' };
const REFUSED = {
  ...GOOD,
  schema: { indexes: { byAge: { on: 'person', kind: 'range', properties: ['age'] } } },
};

let cluster: Cluster;
const put = (name: string, query = '', body: object = GOOD) =>
  http('PUT', cluster.graphUrl(name) + query, body);
const askEach = (name: string) =>
  Promise.all(
    cluster.servers.map(
      async ({ url }) =>
        (await graphClient(url, name).call('GET', '/schema/vertexlabels/person')).status,
    ),
  );
const server = (id: string) => cluster.servers[Number(id.replace('server-', '')) - 1];

async function readyOnAll(name: string) {
  await until(`every server answers for ${name}`, async () =>
    (await askEach(name)).every((status) => status === 200),
  );
  await until(
    `${name} is ready on three`,
    async () => (await cluster.untilGraph(name, 'READY')).status.ready === 3,
  );
}

describe('kill -9 during a create', () => {
  let events: Awaited<ReturnType<typeof followEvents>>;
  beforeAll(async () => {
    cluster = await startCluster();
    events = await followEvents([cluster.coordinators[0].url]);
  });
  afterAll(() => {
    events.stop();
    return cluster.stop();
  });

  const points: [EventType, typeof GOOD][] = [
    ['graph.reserved', GOOD],
    ['graph.started', GOOD],
    ['graph.published', GOOD],
    ['graph.failed', REFUSED],
    ['graph.deleted', REFUSED],
  ];
  const cases = ['coordinator', 'agent'].flatMap((victim) =>
    points.map(([point, spec]) => ({ victim, point, spec })),
  );

  test.each(cases)(
    'of the $victim at $point ends in READY or a clean rollback',
    async ({ victim, point, spec }) => {
      const name = `${victim}_${point.slice(6)}`;
      await events.connected();
      const reserved = events.next(
        (event) => event.name === name && event.type === 'graph.reserved',
      );
      const reached = events.next((event) => event.name === name && event.type === point);
      // The answer may die with the coordinator.
      const asked = put(name, '?wait=none', spec).catch(() => undefined);
      const preparer = server((await reserved).replica!);
      await reached;
      const killed = victim === 'coordinator' ? cluster.coordinators[0] : preparer;
      await killed.kill();
      await asked;
      // With the agent left dead, another must take over.
      const alone = victim === 'agent' && point === 'graph.reserved';
      if (alone)
        await cluster.api.getGraph({ params: cluster.graph(name), query: { wait: 'one' } });
      await killed.start();

      if (spec === GOOD) return readyOnAll(name);
      await until(
        `${name} is rolled back`,
        async () => (await http('GET', cluster.graphUrl(name))).status === 404,
      );
      expect(await askEach(name)).toEqual([404, 404, 404]);
      expect(
        await cluster.database.query('SELECT FROM data_graphs WHERE name = $1', [name]),
      ).toEqual([]);
      await put(name);
      await readyOnAll(name);
    },
  );

  test('a replica that was down is left out, and binds and lets go of what it missed', async () => {
    await put('dropped_meanwhile');
    await put('kept');
    await cluster.servers[2].kill();
    await cluster.untilReplica('server-3', 'lost');
    await cluster.untilGraph('kept', 'DEGRADED');

    expect(await put('missed')).toMatchObject({
      status: 201,
      body: {
        status: { state: 'DEGRADED', ready: 2, total: 2 },
        leftOut: [{ id: 'server-3', state: 'lost' }],
      },
    });
    expect((await http('DELETE', cluster.graphUrl('dropped_meanwhile'))).status).toBe(200);

    await cluster.servers[2].start();
    await readyOnAll('missed');
    await readyOnAll('kept');
    expect(await askEach('dropped_meanwhile')).toEqual([404, 404, 404]);
  });
});

// A frozen client would hold the embedded database's one session.
describe.skipIf(!hasPostgres)('a replica that is in trouble', () => {
  beforeAll(async () => {
    cluster = await startCluster({
      database: await startPostgres(),
      // It outlasts each freeze. A coordinator that has stalled loses no replica for this long, so `until` must outlast it.
      coordinatorFlags: ['--lease', '30s'],
    });
  });
  afterAll(() => cluster.stop());

  test('frozen with its lease, makes wait=all time out with its name, while wait=quorum succeeds', async () => {
    // It is the first choice for preparing, so the work must be taken from it too.
    cluster.servers[0].freeze();
    expect(await put('frozen', '?wait=quorum')).toMatchObject({
      status: 201,
      body: { status: { ready: 2, total: 3 } },
    });
    expect(await put('frozen', '?wait=all&timeout=500ms')).toMatchObject({
      status: 504,
      body: {
        detail: expect.stringContaining('server-1 is LOADING'),
        graph: { status: { state: 'CREATING' } },
      },
    });
    cluster.servers[0].thaw();
    await readyOnAll('frozen');
  });

  test('that cannot bind one graph makes the create answer 502, serves its others, and heals', async () => {
    await put('spare');
    const limited = cluster.servers[1];
    await limited.kill();
    limited.args.push('--max-graphs', '2');
    await limited.start();
    await readyOnAll('spare');
    await readyOnAll('frozen');

    const { status, body } = await put('too_many');
    expect(status).toBe(502);
    expect(body.detail).toMatch(/server-2 is FAILED \(.*--max-graphs/);
    expect(body.graph.status.state).toBe('FAILED');
    expect((await put('too_many', '?wait=quorum')).status).toBe(200);
    expect(await askEach('too_many')).toEqual([200, 404, 200]);
    expect(await askEach('frozen')).toEqual([200, 200, 200]);
    await until('the binding is tried again', async () => {
      const { items } = await cluster.api.listBindings({
        params: cluster.params,
        query: { state: 'FAILED' },
      });
      return items.length === 1 && items[0].attempts > 2;
    });

    await http('DELETE', cluster.graphUrl('spare'));
    await readyOnAll('too_many');
    await http('DELETE', cluster.graphUrl('too_many'));
  });

  test('is not waited for once drained, and can be forgotten only when it is lost', async () => {
    const params = { ...cluster.params, replica: 'server-3' };
    await expect(cluster.api.forgetReplica({ params })).rejects.toThrow('is live');
    expect((await cluster.api.drainReplica({ params })).state).toBe('draining');
    cluster.servers[2].freeze();
    expect(await put('drained')).toMatchObject({
      status: 201,
      body: { leftOut: [{ id: 'server-3', state: 'draining' }] },
    });

    await cluster.servers[2].kill();
    await cluster.untilReplica('server-3', 'lost');
    await cluster.untilGraph('frozen', 'READY');
    await cluster.api.forgetReplica({ params });
    const { status } = await cluster.api.getGraph({ params: cluster.graph('frozen') });
    expect(status.replicas.map(({ id }) => id)).toEqual(['server-1', 'server-2']);
  });

  test('declared with no agent is UNKNOWN: listed, not counted', async () => {
    const replicas = [{ id: 'unwatched', url: 'http://127.0.0.1:1' }];
    await cluster.api.declareCluster({
      params: cluster.params,
      body: { engine: 'builtin', replicas },
    });
    const { status } = await cluster.api.getGraph({
      params: cluster.graph('frozen'),
      query: { wait: 'all' },
    });
    expect(status).toMatchObject({ state: 'READY', ready: 2, total: 2, unknown: 1 });
    expect(status.replicas.at(-1)).toMatchObject({ id: 'unwatched', state: 'UNKNOWN' });
  });
});

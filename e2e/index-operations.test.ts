import { afterAll, beforeAll, expect, it } from 'vitest';
import { createApi } from '../server/client/api.ts';
import { Watch } from '../server/client/watch.ts';
import type { IndexView } from '../server/contract/indexes/status.ts';
import { listAlerts, untilRaised, untilResolved } from './support/alerts.ts';
import { graphOn, person } from './support/builtin.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { connect } from './support/events.ts';
import { http } from './support/http.ts';
import { scrape } from './support/metrics.ts';
import { runCli } from './support/part.ts';
import { refusePoison } from './support/search-faults.ts';
import { until } from './support/until.ts';

/** A name that must stay text in a path, a label and a terminal. */
const NAME = 'by "name"/ü';
const GAUGE = 'graphwarden_coordinator_index_';

let cluster: Cluster;
const paramsOf = (graph: string) => ({ ...cluster.graph(graph), index: NAME });
const cli = (...args: string[]) =>
  runCli(['index', ...args], { GRAPHWARDEN_URL: cluster.coordinators[0].url });
const add = (graph: string, ...names: string[]) =>
  graphOn(cluster.gateways[0], graph).post(
    '/graph/vertices/batch',
    names.map((name) => person(name)),
  );
const untilIndex = (graph: string, state: string) =>
  until(`the index of ${graph} is ${state}`, async () => {
    const index = await cluster.api.getIndex({ params: paramsOf(graph) });
    return index.state === state ? index : undefined;
  });
const gauge = async (graph: string, name: string) =>
  (await scrape(cluster.coordinators[0]))[
    `${GAUGE}${name}{cluster="local",graph="DEFAULT/${graph}",index=${JSON.stringify(NAME)}}`
  ];
const matches = async (graph: string, text: string) =>
  (await cluster.api.searchIndex({ params: paramsOf(graph), query: { text } })).matches;

beforeAll(async () => {
  cluster = await startCluster({
    coordinators: 2,
    servers: 1,
    gateways: 1,
    coordinatorFlags: ['--alert-backlog', '1s', '--lease', '5s'],
  });
  for (const graph of ['backlog', 'dead', 'drift', 'modes']) {
    await cluster.api.createGraph({
      params: cluster.graph(graph),
      body: {
        template: 'social',
        schema: {
          properties: { serial: 'long' },
          vertices: { person: { properties: ['serial'] } },
          search: { [NAME]: { on: 'vertices', properties: ['name'] } },
        },
        index: { mode: 'deferred' },
      },
    });
  }
});
afterAll(() => cluster?.stop());

it('says that no indexer is running, and a verify times out, until one is', async () => {
  const [alert, verify] = await Promise.all([
    untilRaised(cluster, 'noIndexer'),
    cli('verify', 'drift', '--timeout', '1ms'),
  ]);
  expect(alert.summary).toContain('postgres');
  expect(verify).toMatchObject({ code: 5, stderr: expect.stringContaining('no indexer') });
  await cluster.addIndexer();
  await untilResolved(cluster, alert);
  for (const graph of ['backlog', 'dead', 'drift', 'modes']) await untilIndex(graph, 'current');
});

it.concurrent('a paused backlog is pushed, sampled, measured and alerted on', async () => {
  const params = paramsOf('backlog');
  const stop = new AbortController();
  const heard: IndexView[] = [];
  const onIndexes = (_: string, indexes: IndexView[]) =>
    heard.push(...indexes.filter(({ graph }) => graph.name === 'backlog'));
  const urls = [cluster.coordinators[1].url];
  const watch = new Watch({ urls, connect, snapshot: false, onIndexes }, stop.signal);
  await until('the watch connects', () => watch.health.connected);

  expect((await cli('pause', 'backlog')).stdout).toBe(`DEFAULT/backlog ${NAME} is paused.\n`);
  await add('backlog', 'ann', 'bob', 'cy');
  // The backlogs of the tests that run beside this one may also be a second old.
  const alert = await until('its backlog is an alert', async () =>
    (await listAlerts(cluster, 'open')).find(
      ({ kind, graph }) => kind === 'indexBacklogOld' && graph?.name === 'backlog',
    ),
  );
  expect(alert.action).toBe('resumeIndex');
  await until('the backlog is measured', async () => (await gauge('backlog', 'backlog')) === 3);
  await until('the backlog is pushed', () => heard.some(({ backlog }) => backlog === 3));
  expect(heard.at(-1)).toMatchObject({ state: 'paused', drainMs: null });
  expect((await cli('status', '--state', 'paused')).stdout).toMatch(
    /^GRAPH .*\nDEFAULT\/backlog .* paused +postgres +deferred +3 .*\n$/,
  );
  expect(await matches('backlog', 'ann')).toEqual([]);

  await cluster.api.resumeIndex({ params });
  await untilResolved(cluster, alert);
  await until('the drain is pushed', () => heard.some(({ outRate }) => outRate > 0));
  stop.abort();
  expect(await matches('backlog', 'ann')).toMatchObject([{ id: '1:ann', label: 'person' }]);
  const { samples } = await cluster.api.getIndexSamples({ params });
  expect(samples.some(({ backlog, inRate }) => backlog === 3 && inRate > 0)).toBe(true);
  // Two coordinators are sampling.
  expect(samples.filter(({ at }) => Date.parse(at) % 2000)).toEqual([]);

  const type = 'index.paused,index.resumed';
  expect((await cluster.api.listEvents({ query: { name: 'backlog', type } })).items).toMatchObject([
    { type: 'index.resumed', actor: 'test' },
    { type: 'index.paused', actor: expect.stringContaining('(CLI)') },
  ]);
});

it.concurrent('dead letters are listed with their reason, and can be retried', async () => {
  const params = paramsOf('dead');
  const heal = await refusePoison(cluster.database);
  await add('dead', 'poison 1', 'poison 2', 'poison 3', 'fine');
  const alert = await untilRaised(cluster, 'indexDeadLetters');
  await until('all are measured', async () => (await gauge('dead', 'dead_letters')) === 3);
  const first = await cluster.api.listDeadLetters({ params, query: { limit: 2 } });
  const rest = await cluster.api.listDeadLetters({ params, query: { cursor: first.next! } });
  expect([first.total, first.items.length, rest.items.length, rest.next]).toEqual([3, 2, 1, null]);
  expect((await cli('status', 'dead')).stdout).toMatch(/Dead letter S1:poison 2: .*poison<\/b>/);

  await heal();
  const body = { elements: ['S1:poison 2', 'S1:fine'] };
  expect(await cluster.api.retryIndex({ params, body })).toEqual({ retried: 1 });
  expect(JSON.parse((await cli('retry', 'dead', '--json')).stdout)).toMatchObject([{ retried: 2 }]);
  await untilResolved(cluster, alert);
  await until('all are found', async () => (await matches('dead', 'poison')).length === 3);
});

it.concurrent(
  'verify exits with 1 on drift and raises an alert, and repair ends both',
  async () => {
    await add('drift', 'kept', 'lost');
    const { uid } = await untilIndex('drift', 'current');
    await cluster.database.query(
      `UPDATE search_documents SET id = 'S1:ghost' WHERE index = $1 AND id = 'S1:lost'`,
      [uid],
    );
    const verify = await cli('verify', 'drift', NAME);
    expect(verify.code).toBe(1);
    expect(verify.stdout).toMatch(
      /1 missing, 0 stale, 1 orphaned\n +orphaned +1:ghost\n +missing +1:lost\n/,
    );
    const alert = await untilRaised(cluster, 'indexDrift');
    await until('the drift is measured', async () => (await gauge('drift', 'drift')) === 2);

    expect(await cli('repair', 'drift')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/all (queued|mended)/),
    });
    await untilIndex('drift', 'current');
    const again = await cli('verify', 'drift', '--json');
    expect(again.code).toBe(0);
    expect(JSON.parse(again.stdout)).toMatchObject([{ verify: { checked: 2, missing: 0 } }]);
    await untilResolved(cluster, alert);
  },
);

it('a change to an index is undone when its event cannot be stored', async () => {
  const { api, database } = cluster;
  const params = paramsOf('dead');
  const heal = await refusePoison(database);
  await add('dead', 'poison 4');
  await until('it is a dead letter', async () => (await api.getIndex({ params })).deadLetters);
  await heal();
  await api.pauseIndex({ params: paramsOf('backlog') });
  const stored = () =>
    database.query(`SELECT i.id, mode, paused, v.id AS verify,
        (SELECT count(reason) FROM index_work WHERE index = i.id) AS dead
      FROM search_indexes i LEFT JOIN index_verifies v ON v.index = i.id ORDER BY 1`);
  const before = await stored();

  await database.query(
    `ALTER TABLE events ADD CONSTRAINT refuse CHECK (type NOT LIKE 'index.%') NOT VALID`,
  );
  const calls = await Promise.allSettled([
    api.setIndexMode({ params, body: { mode: 'direct' } }),
    api.pauseIndex({ params }),
    api.resumeIndex({ params: paramsOf('backlog') }),
    api.verifyIndex({ params }),
    api.repairIndex({ params: paramsOf('drift') }),
    api.retryIndex({ params }),
  ]);
  await database.query('ALTER TABLE events DROP CONSTRAINT refuse');
  expect(calls).toMatchObject(Array(6).fill({ reason: { problem: { status: 500 } } }));
  expect(await stored()).toEqual(before);

  await api.resumeIndex({ params: paramsOf('backlog') });
  expect(await api.retryIndex({ params })).toEqual({ retried: 1 });
  await untilIndex('dead', 'current');
});

it('changes to indexes that race through two coordinators each have one event', async () => {
  const graphs = ['backlog', 'dead', 'drift'];
  const query = { type: 'index.paused,index.resumed', limit: 200 };
  const count = async () => (await cluster.api.listEvents({ query })).items.length;
  const before = await count();
  await Promise.all(
    graphs.map(async (graph, place) => {
      const api = createApi({ urls: [cluster.coordinators[place % 2].url] });
      for (let round = 0; round < 10; round++) {
        expect((await api.pauseIndex({ params: paramsOf(graph) })).paused).toBe(true);
        expect((await api.resumeIndex({ params: paramsOf(graph) })).paused).toBe(false);
      }
    }),
  );
  expect(await count()).toBe(before + 60);
});

it('a vertex added for the dashboard keeps its digits, and a refusal its words', async () => {
  const addVertex = (properties: Record<string, string>) =>
    cluster.api.addVertex({
      params: cluster.graph('modes'),
      body: { label: 'person', properties },
    });
  expect((await cli('mode', 'direct', 'modes')).stdout).toContain('is direct.');
  const properties = { name: '42', serial: '9007199254740993' };
  expect(await addVertex(properties)).toEqual({ id: '1:42', notice: null });
  expect(await matches('modes', '42')).toMatchObject([{ properties }]);
  await expect(addVertex({ name: 'x', age: 'old' })).rejects.toMatchObject({
    problem: { status: 422, detail: expect.stringContaining('age') },
  });
  await cluster.api.pauseIndex({ params: paramsOf('modes') });
  expect((await addVertex({ name: 'late' })).notice).toContain('not yet searchable');
});

it('deferred is refused, with the reason, while a replica lacks the capability', async () => {
  const replicas = [{ id: 'unproven', url: cluster.servers[0].url }];
  const { api, params } = cluster;
  await api.declareCluster({ params, body: { engine: 'builtin', replicas } });
  const refused = await cli('mode', 'deferred', 'modes');
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/atomicIndexWork.*unproven/),
  });
  expect((await api.getIndex({ params: paramsOf('modes') })).mode).toBe('direct');
  await api.forgetReplica({ params: { ...params, replica: 'unproven' } });
  const body = { mode: 'deferred' } as const;
  expect(await api.setIndexMode({ params: paramsOf('modes'), body })).toMatchObject(body);
});

it('lists page with the worst first, and bad input is named', async () => {
  const { api, params } = cluster;
  const first = await api.listIndexes({ params, query: { sort: 'trouble', limit: 2 } });
  const rest = await api.listIndexes({ params, query: { sort: 'trouble', cursor: first.next! } });
  const graphs = [...first.items, ...rest.items].map(({ graph }) => graph.name);
  expect(graphs).toEqual(['modes', 'backlog', 'dead', 'drift']);

  const url = `${cluster.graphUrl('dead')}/indexes/${encodeURIComponent(NAME)}`;
  const answers = await Promise.all([
    http('GET', `${url}/dead-letters?cursor=abc`),
    http('PUT', `${url}/mode`, { mode: 'later' }),
    http('POST', `${url}/retry`, { elements: [] }),
    http('GET', `${url}%00`),
    http('POST', `${url}x/pause`),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([400, 400, 400, 400, 404]);
  expect(await cli('pause', 'absent')).toMatchObject({ code: 3 });
});

it('a dropped index leaves the metrics, and a coordinator that starts prunes old samples', async () => {
  const body = { schema: { search: { [NAME]: null } } };
  await cluster.api.changeSchema({ params: cluster.graph('modes'), body });
  const { uid } = await cluster.api.getIndex({ params: paramsOf('backlog') });
  await cluster.database.query(
    `INSERT INTO index_samples VALUES ($1, now() - interval '61 minutes', 77, 0, 0, 0)`,
    [uid],
  );
  await cluster.coordinators[1].stop();
  await cluster.coordinators[1].start();
  await until('its series are gone', async () => (await gauge('modes', 'backlog')) === undefined);
  const kept = async () =>
    (await cluster.database.query('SELECT backlog FROM index_samples')).map((row) => row.backlog);
  await until('the old sample is gone', async () => !(await kept()).includes(77));
  expect(await kept()).toContain(3);
});

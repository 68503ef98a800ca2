// What the release stored opens whole, and what it left half done is finished.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createApi } from '../../server/client/api.ts';
import { playReplica } from '../support/alerts.ts';
import { graphOn, person } from '../support/builtin.ts';
import { startCluster } from '../support/cluster.ts';
import type { Cluster } from '../support/cluster.ts';
import type { TestDatabase } from '../support/database.ts';
import { http } from '../support/http.ts';
import { Part, program } from '../support/part.ts';
import { queryOnce, startPostgres } from '../support/postgres.ts';
import { startProxy } from '../support/proxy.ts';
import type { Proxy } from '../support/proxy.ts';
import { scratchFolder } from '../support/scratch.ts';
import { refusePoison } from '../support/search-faults.ts';
import { bearer, secrets } from '../support/tokens.ts';
import { until } from '../support/until.ts';
import { releaseProgram, releaseRoot } from './build.ts';

const search = { people: { on: 'vertices' as const, properties: ['name'] } };
const SOCIAL = { template: 'social' as const };
const REFUSED = {
  ...SOCIAL,
  schema: { indexes: { byAge: { on: 'person', kind: 'range' as const, properties: ['age'] } } },
};
const env = { GRAPHWARDEN_TOKEN: secrets.agent };

async function startEmbeddedOfRelease() {
  const part = new Part(['database', '--data-dir', scratchFolder()]);
  part.program = releaseProgram;
  const { url } = await part.start();
  const query = (text: string, values?: unknown[]) => queryOnce(url, text, values);
  return { part, url, query, stop: () => part.stop() };
}

const clientOf = ({ gateways: [{ url }] }: Cluster, name: string) => ({
  get: (path: string) =>
    http('GET', graphOn({ url }, name).url + path, undefined, bearer(secrets.operator)),
  add: (...names: string[]) =>
    http(
      'POST',
      `${graphOn({ url }, name).url}/graph/vertices/batch`,
      names.map((one) => person(one)),
      bearer(secrets.operator),
    ),
});

const indexOf = (cluster: Cluster, name: string) => ({
  params: { ...cluster.graph(name), index: 'people' },
});

async function storeWhatLasts(cluster: Cluster) {
  const { api } = cluster;
  const body = { ...SOCIAL, schema: { search }, index: { mode: 'deferred' as const } };
  for (const name of ['backlog', 'dead']) {
    await api.createGraph({ params: cluster.graph(name), body });
    await until(
      `the index of ${name} is built`,
      async () => (await api.getIndex(indexOf(cluster, name))).state === 'current',
    );
  }
  await api.pauseIndex(indexOf(cluster, 'backlog'));
  await clientOf(cluster, 'backlog').add('ann', 'bob', 'cy');
  await clientOf(cluster, 'dead').add('poison', 'fine');
  await until('one is refused', async () => {
    const { deadLetters, backlog } = await api.getIndex(indexOf(cluster, 'dead'));
    return deadLetters === 1 && backlog === 0;
  });
  const { secret } = await api.createToken({ body: { name: 'kept', role: 'viewer' } });
  await api.createToken({ body: { name: 'revoked', role: 'viewer' } });
  await api.revokeToken({ params: { name: 'revoked' } });
  // The release takes an agent's word only from a client of its own.
  const released = await import(join(releaseRoot, 'dist/client/index.js'));
  const agent = released.createApi({
    urls: [cluster.coordinators[0].url],
    actor: '',
    token: secrets.stranger,
  });
  const others = { ...api, joinReplica: agent.joinReplica };
  const alert = await (
    await playReplica({ ...cluster, api: others }, 'other', 'r')
  ).fail('No disk.');
  await api.acknowledgeAlert({ params: { id: alert.id }, body: { for: '1d' } });
  return { secret, alert: alert.id };
}

/** Leaves each kind of change at each of its steps, by keeping the agents' reports from the coordinator. */
async function stopInTheMiddle(cluster: Cluster, proxy: Proxy) {
  const { api, database } = cluster;
  const none = { wait: 'none' } as const;
  const reached = (name: string, step: (row: any) => unknown) =>
    until(`${name} has come that far`, async () =>
      (await database.query('SELECT * FROM graphs WHERE name = $1', [name])).some(step),
    );
  async function beginEach(suffix: string) {
    await api.createGraph({ params: cluster.graph(`create_${suffix}`), query: none, body: SOCIAL });
    await api.dropGraph({ params: cluster.graph(`drop_${suffix}`), query: none });
    const change = api.changeSchema({
      params: cluster.graph(`change_${suffix}`),
      query: { timeout: '100ms' },
      body: { schema: { properties: { added: 'text' } } },
    });
    await expect(change).rejects.toMatchObject({ problem: { status: 504 } });
  }
  const existing = ['change_begun', 'change_asked', 'drop_begun', 'drop_asked', 'held', 'native'];
  for (const name of existing) await api.createGraph({ params: cluster.graph(name), body: SOCIAL });

  proxy.bar('"released":["');
  await api.dropGraph({ params: cluster.graph('held'), query: none });
  await reached('held', ({ phase }) => phase === 'releasing');

  proxy.bar('"step":"done"');
  await api.createGraph({ params: cluster.graph('doomed'), query: none, body: REFUSED });
  await reached('doomed', ({ work }) => work?.kind === 'rollback' && work.startedAt);
  await beginEach('begun');
  for (const name of ['create_begun', 'change_begun', 'drop_begun'])
    await reached(name, ({ work }) => work?.startedAt);

  proxy.bar('"step":"start"');
  await beginEach('asked');
  const asGateway = createApi({
    urls: [cluster.coordinators[0].url],
    actor: '',
    token: secrets.agent,
  });
  await asGateway.takeTurn({
    params: cluster.graph('native'),
    body: { gateway: 'gateway-1', turn: randomUUID(), kind: 'schema' },
  });
}

/** What only an operator changes, as the API gives it. */
async function lasting(cluster: Cluster, alert: string) {
  const { api } = cluster;
  const graphs = ['backlog', 'dead'].map(async (name) => {
    const { uid, spec, schema, generation, createdAt } = await api.getGraph({
      params: cluster.graph(name),
    });
    const { backlog, paused, mode } = await api.getIndex(indexOf(cluster, name));
    const letters = await api.listDeadLetters(indexOf(cluster, name));
    const { body: vertices } = await clientOf(cluster, name).get('/graph/vertices');
    return { uid, spec, schema, generation, createdAt, backlog, paused, mode, letters, vertices };
  });
  return {
    graphs: await Promise.all(graphs),
    alert: await api.getAlert({ params: { id: alert } }),
    tokens: (await api.listTokens({})).items.map((one) => ({ ...one, lastUsedAt: null })),
  };
}

const history = async ({ api }: Cluster) => ({
  events: (await api.listEvents({ query: { limit: 1000 } })).items,
  audit: (await api.listAudit({ query: { limit: 1000 } })).items.map(({ id, action }) => [
    id,
    action,
  ]),
});

test.concurrent.for<[string, () => Promise<TestDatabase & { part?: Part }>]>([
  ['PostgreSQL', () => startPostgres({ migrated: false })],
  ['the embedded database', startEmbeddedOfRelease],
])(
  "today's code opens all that the release stored in %s",
  async ([, start], { expect, onTestFinished }) => {
    const database = await start();
    const cluster = await startCluster({
      program: releaseProgram,
      database,
      servers: 0,
      token: secrets.operator,
      coordinatorEnv: {
        GRAPHWARDEN_TOKENS: `olga:operator=${secrets.operator} parts:agent:local=${secrets.agent} strangers:agent:other=${secrets.stranger}`,
      },
    });
    const { api, coordinators, servers, gateways, indexers } = cluster;
    const proxy = await startProxy(coordinators[0].url);
    onTestFinished(() => cluster.stop().then(proxy.stop));
    const behind = { env, via: [proxy.url] };
    await Promise.all([cluster.addServer(behind), cluster.addServer(behind), cluster.addIndexer()]);
    await cluster.addGateway({ env });
    const heal = await refusePoison(database);
    const { secret, alert } = await storeWhatLasts(cluster);
    await stopInTheMiddle(cluster, proxy);
    const [kept, told] = [await lasting(cluster, alert), await history(cluster)];
    // The release showed these off by the database's time zone.
    const times = await database.query('SELECT id, at FROM events');
    for (const event of told.events)
      event.at = times.find(({ id }) => id === event.id).at.toISOString();
    expect(kept.graphs).toMatchObject([
      { backlog: 3, vertices: { vertices: { length: 3 } } },
      { letters: { total: 1 } },
    ]);

    const rest = [...servers, ...indexers];
    const parts = [
      ...coordinators,
      ...gateways,
      ...rest,
      ...(database.part ? [database.part] : []),
    ];
    await Promise.all(parts.map((part) => part.kill()));
    proxy.heal();
    for (const part of parts) part.program = program;
    await Promise.all([database.part?.start(), gateways[0].start()]);
    expect((await http('GET', `${gateways[0].metricsUrl}/readyz`)).status).toBe(200);
    await coordinators[0].start();
    await Promise.all(rest.map((part) => part.start()));

    const states = async () =>
      (await api.listGraphs({ params: cluster.params })).items.map(
        ({ name, generation, status }) => `${name} ${generation} ${status.state} ${status.ready}`,
      );
    await expect
      .poll(states)
      .toEqual([
        'backlog 1 READY 2',
        'change_asked 2 READY 2',
        'change_begun 2 READY 2',
        'create_asked 1 READY 2',
        'create_begun 1 READY 2',
        'dead 1 READY 2',
        'native 1 READY 2',
      ]);
    for (const name of ['change_asked', 'change_begun'])
      expect((await clientOf(cluster, name).get('/schema/propertykeys/added')).status).toBe(200);
    expect(
      await database.query(
        `SELECT name FROM data_graphs WHERE "droppedAt" IS NULL AND name ~ '^(drop|held|doomed)'`,
      ),
    ).toEqual([]);
    expect(await lasting(cluster, alert)).toMatchObject(kept);
    const now = await history(cluster);
    expect(now.events.slice(-told.events.length)).toEqual(told.events);
    expect(now.audit.slice(-told.audit.length)).toEqual(told.audit);
    const viewer = createApi({ urls: [coordinators[0].url], actor: '', token: secret });
    expect(await viewer.getSession({})).toEqual({ name: 'kept', role: 'viewer' });

    await heal();
    await api.retryIndex({ ...indexOf(cluster, 'dead'), body: undefined });
    await api.resumeIndex(indexOf(cluster, 'backlog'));
    for (const [name, text] of [
      ['backlog', 'cy'],
      ['dead', 'poison'],
    ]) {
      const found = () => api.searchIndex({ ...indexOf(cluster, name), query: { text } });
      await expect.poll(found).toMatchObject({ matches: [{ id: `1:${text}` }] });
    }
    const body = { schema: { properties: { later: 'text' as const } } };
    const query = { timeout: '90s' };
    expect(await api.changeSchema({ params: cluster.graph('native'), query, body })).toMatchObject({
      generation: 2,
    });
  },
);

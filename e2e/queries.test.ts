// Digests, open requests and guards, on stand-ins that answer on cue. e2e/support/runaway.ts has the stock engines' side.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { countIn, emptyTally } from '../server/contract/queries/tally.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { openSocket } from './support/gremlin-socket.ts';
import { http } from './support/http.ts';
import { replicaOf } from './support/native.ts';
import { runCli } from './support/part.ts';
import { guarded, openRequest, routed } from './support/queries.ts';
import { standInFleet } from './support/stand-in-fleet.ts';
import type { StandInFleet } from './support/stand-in-fleet.ts';
import { startStandInGremlin } from './support/stand-in-gremlin.ts';
import type { Arrival } from './support/stand-in-gremlin.ts';
import { until } from './support/until.ts';

const arrivals: Arrival[] = [];
const [a, b] = await Promise.all(['a', 'b'].map((id) => startStandInGremlin(id, arrivals)));
const params = { cluster: 'local' };
let cluster: Cluster;
let fleet: StandInFleet;

const aliasesOf = (graph: string) => ({ g: `${graph}_traversal` });
const post = (gremlin: string, graph = 'people', headers = {}, gateway = cluster.gateways[0]) =>
  http('POST', `${gateway.url}/gremlin`, { gremlin, aliases: aliasesOf(graph) }, headers);
const arrival = (start: string) =>
  until(`${start} arrives`, () => arrivals.find(({ script }) => script.startsWith(start)));
const cli = (...args: string[]) => runCli([...args, '--coordinator', cluster.coordinators[0].url]);
const states = async () =>
  (await cluster.api.listOpenRequests({ params })).items.map(({ state }) => state).sort();

async function connect() {
  const client = await openSocket(cluster.gateways[0].url);
  onTestFinished(() => client.socket.terminate());
  return client;
}

beforeAll(async () => {
  cluster = await startCluster({ servers: 0 });
  fleet = await standInFleet(cluster.coordinators[0].url, {
    ...params,
    engine: 'janusgraph',
    graphs: ['people', 'shop'],
    replicas: ['a', 'b'],
    urls: { a: a.url, b: b.url },
    scriptThreads: 3,
  });
  await until('the threads are known', async () =>
    (await cluster.api.listReplicas({ params })).items.every((one) => one.scriptThreads),
  );
  await cluster.addGateway({ engine: 'janusgraph' });
});
afterAll(async () => {
  await fleet.stop();
  await Promise.all([cluster.stop(), a.stop(), b.stop()]);
});
beforeEach(() => void arrivals.splice(0));

test('slow requests of one graph leave a thread of each server to the others, even once their callers have left', async () => {
  const client = await connect();
  await post('quick(1)');
  arrivals.splice(0);
  for (let n = 0; n < 4; n++)
    client.send('eval', { gremlin: `waitLong(${n})`, aliases: aliasesOf('people') });
  await expect
    .poll(() => arrivals.map(({ replica }) => replica).sort())
    .toEqual(['a', 'a', 'b', 'b']);
  client.socket.terminate();
  const waiting = post('waitLong(9)');
  await expect.poll(states).toEqual([...Array(4).fill('abandoned'), 'waiting']);

  expect((await post('unknown()', 'shop')).status).toBe(200);
  expect((await post('quick(2)')).status).toBe(200);
  await arrivals[0].answer();
  const next = await arrival('waitLong(9)');
  expect(next.replica).toBe(arrivals[0].replica);
  for (const one of [next, ...arrivals.slice(1, 4)]) await one.answer();
  expect((await waiting).status).toBe(200);
  await expect.poll(() => a.sockets.size + b.sockets.size).toBe(0);
});

test('a pinned graph that has no thread left waits for its own replica', async () => {
  const route = (routing: 'pinned' | 'balanced') =>
    routed(
      cluster,
      cluster.api.declareCluster({ params, body: { engine: 'janusgraph', settings: { routing } } }),
    );
  await route('pinned');
  onTestFinished(() => route('balanced'));
  const calls = [1, 2, 3].map((n) => post(`waitPinned(${n})`));
  await expect.poll(states).toEqual(['running', 'running', 'waiting']);
  for (const place of [0, 1, 2]) await (await until('it arrives', () => arrivals[place])).answer();
  const answers = await Promise.all(calls);
  const used = new Set(answers.map(replicaOf));
  expect(used.size).toBe(1);
  const other = used.has('a') ? 'b' : 'a';
  expect((await post('1', 'people', { 'x-graphwarden-replica': other })).body.message).toContain(
    'pinned to another',
  );
});

test('a cap holds requests back, a waiting one that is stopped never runs, and a running one stays counted', async () => {
  await guarded(cluster, { concurrency: 1 }, 'people');
  const first = post("waitFirst('secret')");
  await arrival('waitFirst');
  const second = post('second()');
  expect((await post('other()', 'shop')).status).toBe(200);
  const listed = await until('both are listed', async () => {
    const { stdout } = await cli('query', 'list');
    return /second\(\)/.test(stdout) && stdout;
  });
  expect(listed).toMatch(
    /running +DEFAULT\/people +[ab] +127.0.0.1 +\w{16} +waitFirst\(\?\)\n.* waiting /,
  );

  const [running, waiting] = (await cluster.api.listOpenRequests({ params })).items;
  expect((await cli('query', 'stop', waiting.id)).stdout).toContain('had not reached a server');
  expect(await second).toMatchObject({
    status: 504,
    body: { message: expect.stringContaining('not run') },
  });
  expect(await cluster.api.stopRequest({ params: { ...params, id: running.id } })).toMatchObject({
    outcome: 'runsOn',
  });
  expect((await first).body).toEqual({
    message: expect.stringContaining('An operator stopped'),
    'Exception-Class': 'urn:graphwarden:problem:timeout',
  });

  const third = post('third()');
  await expect.poll(states).toEqual(['abandoned', 'waiting']);
  await (await arrival('waitFirst')).answer();
  expect((await third).status).toBe(200);
  expect(arrivals.map(({ script }) => script)).not.toContain('second()');
  await expect
    .poll(async () => (await cli('query', 'slow', '--graph', 'people')).stdout, { timeout: 20_000 })
    .toMatch(/stopped by test .* waitFirst\(\?\)/);
  await expect(cluster.api.stopRequest({ params: { ...params, id: running.id } })).rejects.toThrow(
    'may have ended',
  );
});

test("stopping a session's request closes its connection, unless others use that", async () => {
  const client = await connect();
  const stop = async (shape: string) =>
    (
      await cluster.api.stopRequest({
        params: { ...params, id: (await openRequest(cluster, shape)).id },
      })
    ).outcome;
  const lone = client.send('eval', { gremlin: 'waitAlone()', session: 'one' });
  const { socket } = await arrival('waitAlone');
  expect(await stop('waitAlone()')).toBe('ended');
  expect((await client.answer(lone)).code).toBe(598);
  await expect.poll(() => socket!.readyState).toBe(socket!.CLOSED);

  const shared = await openSocket(cluster.gateways[0].url, { 'x-graphwarden-replica': 'a' });
  onTestFinished(() => shared.socket.terminate());
  await shared.run('begin()', { session: 'two' });
  const id = shared.send('eval', { gremlin: 'waitShared()', session: 'three' });
  expect(await stop('waitShared()')).toBe('runsOn');
  await (await arrival('waitShared')).answer();
  expect((await shared.run('go()', { session: 'two' })).code).toBe(200);
  expect(shared.heard.filter((one) => one.id === id).map(({ code }) => code)).toEqual([598]);
});

test("a graph's deadline reaches the engine by either transport, and a request cannot ask for more", async () => {
  await guarded(cluster, { deadlineMs: 60_000 });
  await guarded(cluster, { deadlineMs: 300 }, 'people');
  const client = await connect();
  for (const [graph, evaluationTimeout] of [
    ['people'],
    ['people', 100],
    ['people', 0],
    ['shop', 90_000],
  ] as const)
    await client.run('1', { aliases: aliasesOf(graph), evaluationTimeout });
  expect(arrivals.map(({ args }) => args.evaluationTimeout)).toEqual([300, 100, 300, 60_000]);

  await post('g');
  expect(arrivals.at(-1)!.args).toEqual({
    gremlin: `assert ".with('evaluationTimeout',300)";g`,
    aliases: aliasesOf('people'),
  });
  expect((await post("g.with('evaluationTimeout', 301).V()")).status).toBe(403);

  const body = { gremlin: 'waitOn()', language: 'gremlin-lang', aliases: aliasesOf('people') };
  const late = await http('POST', `${cluster.gateways[0].url}/gremlin`, body);
  expect([late.status, late.body.message]).toEqual([
    504,
    expect.stringContaining('deadline of 300ms'),
  ]);
  await (await arrival('waitOn')).answer();
});

test('digests are merged over gateways and workers, hold no value or credential, and can be blocked', async () => {
  const second = await cluster.addGateway({ engine: 'janusgraph', flags: ['--workers', 2] });
  onTestFinished(() => second.stop());
  const as = (login: string) => ({ authorization: `Basic ${btoa(login)}`, connection: 'close' });
  for (let n = 0; n < 6; n++)
    await post(`find('hunter${n}', ${n})`, 'shop', as('ada:hunter2'), cluster.gateways[n % 2]);
  const refused = post('waitRefused()', 'shop', as('hunter3:'));
  // A frozen server takes long over a password that was typed as the name.
  const { caller } = await until('it has been open for long', async () =>
    (await cluster.api.listOpenRequests({ params })).items.find(({ ageMs }) => ageMs > 1200),
  );
  expect(caller).toBe('127.0.0.1');
  await (await arrival('waitRefused')).answer(401);
  await refused;

  const digests = async () =>
    (await cluster.api.listDigests({ params, query: { name: 'shop' } })).items;
  await expect.poll(digests, { timeout: 20_000 }).toEqual(
    expect.arrayContaining([
      expect.objectContaining({
        shape: 'find(?,?)',
        graph: 'DEFAULT/shop',
        caller: 'ada',
        count: 6,
        errors: 0,
        bytes: 6 * '{"message":"a"}'.length,
      }),
      expect.objectContaining({
        shape: 'waitRefused()',
        caller: '127.0.0.1',
        count: 1,
        errors: 1,
      }),
    ]),
  );
  for (const table of ['query_reports', 'query_tallies', 'query_shapes', 'slow_requests'])
    expect(JSON.stringify(await cluster.database.query(`SELECT * FROM ${table}`))).not.toContain(
      'hunter',
    );
  const total = (rows: { count: number }[]) => rows.reduce((sum, { count }) => sum + count, 0);
  for (const last of ['15m', '1d'])
    expect(
      total((await cluster.api.getTraffic({ params, query: { name: 'shop', last } })).points),
    ).toBe(total(await digests()));
  expect((await cli('top', '--graph', 'shop')).stdout).toMatch(
    /DEFAULT\/shop +ada +6 +0 .* find\(\?,\?\)/,
  );

  const open = post('waitAtWorker()', 'shop', {}, second);
  const { id, gateway } = await openRequest(cluster, 'waitAtWorker()');
  await cluster.api.stopRequest({ params: { ...params, id } });
  expect([gateway, (await open).status]).toEqual(['gateway-2', 504]);
  await (await arrival('waitAtWorker')).answer();

  const { digest } = (await digests()).find(({ caller }) => caller === 'ada')!;
  await routed(cluster, cli('query', 'block', digest, '--graph', 'shop'));
  expect((await cli('guard', '--graph', 'shop')).stdout).toMatch(/Blocked .*: find\(\?,\?\)/);
  expect((await post("find('x', 1)", 'shop')).status).toBe(403);
  expect((await (await connect()).run('find(1, 2)', { aliases: aliasesOf('shop') })).code).toBe(
    499,
  );
  expect((await post("find('x', 1)")).status).toBe(200);
  await routed(cluster, cli('query', 'unblock', digest, '--graph', 'shop'));
  expect((await post("find('x', 1)", 'shop')).status).toBe(200);
});

test('the command line sets and unsets guards, and refuses what is no guard', async () => {
  expect(
    (await cli('guard', '--deadline', '2s', '--concurrency', '9', '--spare-thread', 'off')).stdout,
  ).toMatch(/2s\n.*9\n.*off/);
  await cli('guard', '--deadline', 'unset', '--concurrency', 'unset', '--spare-thread', 'unset');
  expect((await cluster.api.getCluster({ params })).guards).toBeNull();
  expect((await cli('guard', '--deadline', '5')).stderr).toContain('with a unit');
  expect((await cli('guard', '--graph', 'nowhere')).stderr).toContain('no graph DEFAULT/nowhere');
});

test('an alert names a digest whose time has jumped, until it is blocked; a window that is sent twice counts once', async () => {
  const digest = '00000000000000aa';
  async function report(minutesAgo: number, ms: number) {
    const tally = {
      digest,
      shape: 'jumps()',
      graph: 'DEFAULT/people',
      caller: 'ada',
      ...emptyTally(),
    };
    for (let n = 0; n < 30; n++) countIn(tally, ms, 0, false);
    const at = new Date(Date.now() - minutesAgo * 60_000).toISOString();
    const window = { id: randomUUID(), at, digests: [tally], replicas: [], slow: [] };
    for (let times = 0; times < 2; times++)
      await cluster.api.reportQueries({
        params: { ...params, gateway: 'past' },
        body: { open: [], unlisted: 0, stopped: [], window },
      });
  }
  await report(30, 20);
  await report(0, 900);
  const count = async (last: string) =>
    (await cluster.api.listDigests({ params, query: { digest, last } })).items[0].count;
  expect([await count('5m'), await count('1h'), await count('1d')]).toEqual([30, 60, 60]);

  const alerts = async () =>
    (await cluster.api.listAlerts({ query: { kind: 'digestJumped', state: 'open' } })).items;
  expect(await until('it is raised', async () => (await alerts())[0])).toMatchObject({
    summary: `Requests with the digest ${digest} on DEFAULT/people have become slow.`,
    detail: 'jumps()',
    advice: expect.stringContaining('900 ms on average, against 20 ms'),
  });
  await cluster.api.blockDigest({ params: { ...params, digest } });
  await expect.poll(alerts).toEqual([]);
});

test.for([1, 2])(
  'a gateway with %i workers reports its last requests as it stops',
  async (workers) => {
    const gateway = await cluster.addGateway({
      engine: 'janusgraph',
      flags: ['--workers', workers],
    });
    const script = `last${'One'.repeat(workers)}()`;
    for (let n = 0; n < 4; n++) await post(script, 'shop', { connection: 'close' }, gateway);
    await gateway.stop();
    const { items } = await cluster.api.listDigests({ params, query: { name: 'shop' } });
    expect(items.filter(({ shape }) => shape === script)).toMatchObject([{ count: 4 }]);
  },
);

test('an answer about no graph, which may have needed no login, shows no name', async () => {
  const gateway = await cluster.addGateway({ engine: 'janusgraph' });
  const headers = { authorization: `Basic ${btoa('hunter4:')}` };
  const { status } = await http('POST', `${gateway.url}/gremlin`, { gremlin: 'open()' }, headers);
  await gateway.stop();
  const { items } = await cluster.api.listDigests({ params });
  expect([status, items.find(({ shape }) => shape === 'open()')?.caller]).toEqual([
    200,
    '127.0.0.1',
  ]);
});

import { randomUUID } from 'node:crypto';
import { renameSync, symlinkSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { bounds } from '../server/gateway/bounds.ts';
import { writeTable } from '../server/gateway/table/saved-table.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { openSocket } from './support/gremlin-socket.ts';
import { http } from './support/http.ts';
import { scrape } from './support/metrics.ts';
import { Part } from './support/part.ts';
import { routed as routedBy } from './support/queries.ts';
import { freePort, scratchFolder } from './support/scratch.ts';
import { standInFleet } from './support/stand-in-fleet.ts';
import type { StandInFleet } from './support/stand-in-fleet.ts';
import { startStandInGremlin } from './support/stand-in-gremlin.ts';
import type { Arrival } from './support/stand-in-gremlin.ts';
import { tableOf } from './support/table.ts';
import { until } from './support/until.ts';

const arrivals: Arrival[] = [];
const [a, b] = await Promise.all(['a', 'b'].map((id) => startStandInGremlin(id, arrivals)));
const aliases = { g: 'people_traversal' };
const MIB = 1 << 20;
let cluster: Cluster;
let fleet: StandInFleet;
let gateway: Part;

async function connect(to = gateway) {
  const client = await openSocket(to.url);
  onTestFinished(() => client.socket.terminate());
  return client;
}
const arrival = (script: string) =>
  until(`${script} arrives`, () => arrivals.find((one) => one.script === script));
const metric = async (name: string, of = gateway) =>
  (await scrape(of))[`graphwarden_gateway_${name}`];
const ofReplica = (replica: string) => ({ params: { ...cluster.params, replica } });
const other = (replica: string) => (replica === 'a' ? 'b' : 'a');

const routed = (change: Promise<unknown>) => routedBy(cluster, change, gateway);
async function makeStale(...replicas: string[]) {
  const report = (fields = {}) =>
    routed(Promise.all(replicas.map((id) => fleet.report(id, ['people'], fields))));
  await report({ state: 'STALE' });
  onTestFinished(() => report());
  return report;
}

beforeAll(async () => {
  cluster = await startCluster({ servers: 0 });
  fleet = await standInFleet(cluster.coordinators[0].url, {
    cluster: 'local',
    engine: 'janusgraph',
    graphs: ['people'],
    replicas: ['a', 'b'],
    urls: { a: a.url, b: b.url },
  });
  gateway = await cluster.addGateway({ engine: 'janusgraph' });
});
afterAll(async () => {
  await fleet.stop();
  await Promise.all([cluster.stop(), a.stop(), b.stop()]);
});
beforeEach(() => void arrivals.splice(0));

test('requests that overlap spread over the replicas, and others stay on one link', async () => {
  const client = await connect();
  const first = await client.run('one', { aliases });
  for (let more = 0; more < 5; more++) {
    expect((await client.run('more', { aliases })).message).toBe(first.message);
  }
  for (let at = 0; at < 10; at++) client.send('eval', { gremlin: `wait ${at}`, aliases });
  await until('all have arrived', () => arrivals.length === 16);
  expect(new Set(arrivals.map(({ replica }) => replica)).size).toBe(2);

  client.socket.close();
  for (const one of arrivals.slice(6)) await one.answer();
  await expect.poll(() => a.sockets.size + b.sockets.size).toBe(0);
});

test('a stale replica gets no request, and its session waits, though not to commit', async () => {
  const client = await connect();
  const session = { session: 'one', aliases };
  const { message: home } = await client.run('begin', session);
  const mend = await makeStale(home);
  for (let round = 0; round < 5; round++) {
    expect((await client.run('read', { aliases })).message).toBe(other(home));
  }
  const commit = { '@type': 'g:Bytecode', '@value': { source: [['tx', 'commit']] } };
  const committed = await client.answer(client.send('bytecode', { gremlin: commit, ...session }));
  expect(committed.message).toBe(home);

  const held = ['first', 'second'].map((gremlin) => client.send('eval', { gremlin, ...session }));
  await expect.poll(() => metric('held_requests')).toBe(1);
  await mend();
  await client.answer(held[1]);
  expect(arrivals.slice(-2).map(({ script, replica }) => [script, replica])).toEqual([
    ['first', home],
    ['second', home],
  ]);
});

test('a draining replica keeps its sessions, and gets nothing else', async () => {
  const client = await connect();
  const { message: home } = await client.run('begin', { session: 'old', aliases });
  await routed(cluster.api.drainReplica(ofReplica(home)));
  onTestFinished(() => routed(cluster.api.undrainReplica(ofReplica(home))));
  expect((await client.run('plain', { aliases })).message).toBe(other(home));
  expect((await client.run('begin', { session: 'new', aliases })).message).toBe(other(home));
  expect((await client.run('more', { session: 'old', aliases })).message).toBe(home);

  await client.answer(client.send('close', { session: 'old' }));
  await expect.poll(() => ({ a, b })[home]!.sockets.size).toBe(0);
});

test('the coordinator shows what is open and held on each replica, and makes no event of it', async () => {
  const client = await connect();
  const { message: home } = await client.run('begin', { session: 'one', aliases });
  await makeStale(home);
  const events = () => cluster.api.listEvents({ query: { limit: 1000 } });
  const ofGateways = async () => (await events()).items.filter(({ kind }) => kind === 'gateway');
  const before = await ofGateways();
  client.send('eval', { gremlin: 'held', session: 'one', aliases });
  client.send('eval', { gremlin: 'wait socket', aliases });
  const open = http('POST', gateway.url, { gremlin: 'wait http', aliases });
  const traffic = async () =>
    (await cluster.api.listGateways({ params: cluster.params })).items[0].vitals!.traffic!;
  await expect.poll(traffic).toMatchObject({
    held: 1,
    sockets: 1,
    replicas: ['a', 'b'].map((id) =>
      id === home ? { id, open: 0, sessions: 1, held: 1 } : { id, open: 2, sessions: 0, held: 0 },
    ),
  });

  await (await arrival('wait http')).answer(500);
  await open;
  await until('the error has a rate', async () => {
    const { errorsPerSecond, replicas } = await traffic();
    return errorsPerSecond > 0 && replicas.find(({ id }) => id !== home)!.errorsPerSecond > 0;
  });
  expect([before.length, await ofGateways()]).toEqual([1, before]);
});

test('a replica that is lost and silent fails its requests and sessions, and a slow one does not', async () => {
  const [slow, frozen] = await Promise.all([connect(), connect()]);
  const session = { session: 'one', aliases };
  const { message: home } = await frozen.run('begin', session);
  const [long, unanswered] = [
    slow.send('eval', { gremlin: 'wait long', aliases }),
    frozen.send('eval', { gremlin: 'wait frozen', ...session }),
  ];
  await arrival('wait long');
  const { socket } = await arrival('wait frozen');
  socket!.pause();
  onTestFinished(async () => {
    socket!.terminate();
    for (const id of ['a', 'b'])
      await fleet.join(id).then(() => routed(fleet.report(id, ['people'])));
  });
  await Promise.all(['a', 'b'].map((id) => fleet.join(id, 'It does not answer.')));

  expect(await frozen.answer(unanswered)).toMatchObject({
    code: 598,
    message: expect.stringMatching(`replica ${home} .* may or may not have run`),
  });
  expect((await frozen.run('commit', session)).message).toContain('session was lost');
  await (await arrival('wait long')).answer();
  expect((await slow.answer(long)).code).toBe(200);
  expect(arrivals.length).toBe(3);
});

test('only a refusal of the alias sends a request elsewhere, and a second answer is dropped', async () => {
  const client = await connect();
  const words = 'Could not alias [g] to [people_traversal] as [people_traversal] not in the Graph';
  const id = client.send('eval', { gremlin: 'wait', session: 'moved', aliases });
  await (await arrival('wait')).answer(499, { message: words });
  await until('it has moved', () => arrivals.length === 2);
  expect(arrivals[1].replica).toBe(other(arrivals[0].replica));

  await arrivals[1].answer(597, { message: words });
  await arrivals[1].answer(598);
  const next = await client.run('next', { session: 'moved', aliases });
  expect(next.message).toBe(arrivals[1].replica);
  expect(client.heard.map((one) => [one.id, one.code])).toEqual([
    [id, 597],
    [next.id, 200],
  ]);
});

test('a created graph that every replica lacks is not refused as unknown', async () => {
  const folder = scratchFolder();
  const replicas = { a: { url: a.url, gremlinUrl: a.url }, b: { url: b.url, gremlinUrl: b.url } };
  const table = tableOf({ replicas, graphs: { people: {} } });
  await writeTable(join(folder, 'gateway-local-behind.table'), table);
  const nobody = `http://127.0.0.1:${await freePort()}`;
  const flags = ['--engine', 'hugegraph', '--id', 'behind', '--port', 0, '--metrics-port', 0];
  const behind = new Part(['gateway', ...flags, '--coordinator', nobody, '--data-dir', folder]);
  onTestFinished(() => behind.kill());
  const client = await connect(await behind.start());

  const g = '__g_DEFAULT-people';
  const id = client.send('eval', { gremlin: 'wait', aliases: { g } });
  const message = `Could not alias [g] to [${g}] as [${g}] not in the Graph`;
  for (const place of [0, 1])
    await (await until('it arrives', () => arrivals[place])).answer(499, { message });
  expect(await client.answer(id)).toMatchObject({ code: 596 });
});

test('an answer with no id goes to the request that is left when the others are answered', async () => {
  const client = await connect();
  const slow = client.send('eval', { gremlin: 'wait slow', aliases });
  await arrival('wait slow');
  const bad = client.send('eval', { gremlin: 'wait bad', aliases });
  const { socket } = await arrival('wait bad');
  socket!.send(JSON.stringify({ requestId: null, status: { code: 499, message: 'unread' } }));
  await arrivals[0].answer();
  expect(await client.answer(slow)).toMatchObject({ code: 200 });
  expect(await client.answer(bad)).toMatchObject({ code: 499, message: 'unread' });
});

test('a handshake that the replicas refuse fails its requests in time, and takes no replica out', async () => {
  const hasty = await cluster.addGateway({ engine: 'janusgraph', flags: ['--hold', '300ms'] });
  onTestFinished(() => hasty.stop());
  const client = await openSocket(hasty.url, { 'x-unwelcome': '1' });
  onTestFinished(() => client.socket.terminate());
  expect(await client.run('read', { aliases })).toMatchObject({
    code: 596,
    message: expect.stringContaining('answered the handshake with 401'),
  });
  expect(hasty.output).not.toContain('gets no traffic');
});

test('two requests with one id each get their answer', async () => {
  const client = await connect();
  const id = randomUUID();
  for (const gremlin of ['one', 'two']) client.send('eval', { gremlin, aliases }, id);
  await expect.poll(() => client.heard.map(({ code }) => code)).toEqual([200, 200]);
});

test('frames that cannot be read are refused, and the connection goes on', async () => {
  const client = await connect();
  const id = randomUUID();
  const binary = Buffer.from('\x20application/vnd.graphbinary-v1.0\x81', 'latin1');
  const frames = [
    ...['{', '[]', Buffer.alloc(0), binary, `{"requestId":"${id}"}`],
    Buffer.concat([binary, Buffer.from(`${id.replaceAll('-', '')}7fffffff`, 'hex')]),
  ];
  for (const frame of frames) client.socket.send(frame);
  const last = await client.run('fine', { aliases });
  expect(client.heard.map((one) => [one.id, one.code])).toEqual([
    ...[null, null, null, null, id, id].map((its) => [its, 499]),
    [last.id, 200],
  ]);
});

test.each([
  ['too large', Buffer.alloc(bounds.wholeBodyBytes + 1), 1009],
  ['in Gryo', Buffer.from('\x21application/vnd.gremlin-v3.0+gryo..'), 1003],
])('a frame that is %s closes the connection', async (_, frame, code) => {
  const client = await connect();
  client.socket.on('error', () => {}).send(frame);
  expect(await client.closed).toBe(code);
});

/** Waits until a count has stood still through many round trips of the gateway, and gives it. */
async function whenStill(count: () => number) {
  let [last, still] = [-1, 0];
  await until('the flow has stopped', async () => {
    await metric('sockets');
    [last, still] = [count(), count() === last ? still + 1 : 0];
    return last > 0 && still >= 5;
  });
  return last;
}

test('a client that does not read holds the replica back, and then gets every result', async () => {
  const client = await connect();
  const id = client.send('eval', { gremlin: 'wait', aliases });
  const { answer } = await arrival('wait');
  client.socket.pause();
  const parts = 96;
  let written = 0;
  const writing = (async () => {
    for (; written < parts; written++) await answer(206, { data: 'x'.repeat(MIB) });
    await answer(200);
  })();
  expect(await whenStill(() => written)).toBeLessThan(parts * 0.75);
  client.socket.resume();
  await writing;
  await client.answer(id);
  expect(client.heard.length).toBe(parts + 1);
});

test('a client that never reads is cut off, and its replica is freed', async () => {
  const flags = ['--send-timeout', '1s'];
  const strict = await cluster.addGateway({ engine: 'janusgraph', flags });
  onTestFinished(async () => void (await strict.stop()));
  const client = await connect(strict);
  client.send('eval', { gremlin: 'wait', aliases });
  const { answer, socket } = await arrival('wait');
  client.socket.pause();
  for (let part = 0; part < 96; part++) void answer(206, { data: 'x'.repeat(MIB) });
  await until('the link is closed', () => socket!.readyState === socket!.CLOSED);
  expect(await metric('sockets', strict)).toBe(0);
});

test.each([
  ['requests', bounds.requestsPerSocket, 0],
  ['bytes', bounds.bytesPerSocket / MIB, MIB],
])('a client with too many %s open is read no further until some end', async (_, most, size) => {
  const client = await connect();
  await client.run('link', { aliases });
  arrivals.splice(0);
  const total = Math.ceil(most * 1.5);
  const gremlin = 'wait'.padEnd(size);
  for (let sent = 0; sent < total; sent++) client.send('eval', { gremlin, aliases });
  await until('the bound is reached', () => arrivals.length >= most);
  expect(await whenStill(() => arrivals.length)).toBeLessThan(total);
  await until('all are answered', () => {
    for (const { answer } of arrivals.splice(0)) void answer();
    return client.heard.length === total + 1;
  });
  expect(new Set(client.heard.map(({ code }) => code))).toEqual(new Set([200]));
});

test('where the server forgets who signed in, each request and session signs in for itself', async () => {
  const server = await startStandInGremlin('c', arrivals, { signIn: true });
  const forgetful = await standInFleet(cluster.coordinators[0].url, {
    cluster: 'huge',
    graphs: ['people'],
    replicas: ['c'],
    urls: { c: server.url },
  });
  const its = await new Part([
    ...['gateway', '--cluster', 'huge', '--engine', 'hugegraph', '--port', 0, '--metrics-port', 0],
    ...['--coordinator', cluster.coordinators[0].url, '--data-dir', scratchFolder()],
  ]).start();
  onTestFinished(
    async () => void (await Promise.all([its.kill(), forgetful.stop(), server.stop()])),
  );
  const client = await connect(its);
  const args = { aliases: { g: '__g_DEFAULT-people' } };
  for (const [user, code] of [
    ['wrong', 401],
    ['ann', 200],
  ] as const) {
    const { id } = await client.run('first', args);
    expect(client.heard.splice(0).map((one) => one.code)).toEqual([407]);
    client.send('authentication', { sasl: btoa(`\0${user}\0secret`) }, id!);
    expect((await client.answer(id)).code).toBe(code);
    client.heard.length = 0;
  }

  const many = bounds.loneLinksPerSocket + 10;
  for (let sent = 0; sent < many; sent++) client.send('eval', { gremlin: 'wait', ...args });
  await until('the bound is reached', () => arrivals.length > bounds.loneLinksPerSocket);
  expect(await whenStill(() => arrivals.length)).toBe(1 + bounds.loneLinksPerSocket);
  const users = new Set();
  await until('all are answered', () => {
    for (const one of arrivals.splice(0)) {
      users.add(one.args.user);
      if (one.script === 'wait') void one.answer();
    }
    return client.heard.length === many;
  });
  expect(users).toEqual(new Set(['ann']));

  for (const script of ['begin', 'more']) await client.run(script, { session: 'one', ...args });
  expect([arrivals[0].args.user, arrivals[0].socket === arrivals[1].socket]).toEqual(['ann', true]);
  await client.answer(client.send('close', { session: 'one' }));
  await expect.poll(() => server.sockets.size).toBe(1);
});

const unready = (part: Part) =>
  until('it is not ready', async () => {
    return (await http('GET', `${part.metricsUrl}/readyz`)).status === 503;
  });

describe('a gateway that is told to stop', () => {
  const post = (to: Part, agent: Agent, gremlin: string) =>
    new Promise<{ status?: number; connection?: string }>((resolve, reject) => {
      request(to.url, { method: 'POST', agent }, (answer) => {
        const { statusCode: status, headers } = answer.resume();
        answer.on('end', () => resolve({ status, connection: headers.connection }));
      })
        .on('error', reject)
        .end(JSON.stringify({ gremlin, aliases }));
    });

  test('finishes what is open, fails no request on a kept connection, and leaves', async () => {
    const leaving = await cluster.addGateway({
      engine: 'janusgraph',
      flags: ['--stop-grace', '2m'],
    });
    const agent = new Agent({ keepAlive: true });
    const [idle, busy, inSession] = await Promise.all([1, 2, 3].map(() => connect(leaving)));
    const slowHttp = post(leaving, agent, 'wait http');
    const slowSocket = busy.send('eval', { gremlin: 'wait socket', aliases });
    await inSession.run('begin', { session: 'one', aliases });
    await Promise.all([arrival('wait http'), arrival('wait socket')]);
    // Each goes on until it is told to close: a refused or cut connection would reject.
    const callers = Array.from({ length: 8 }, async (_, place) => {
      const own = new Agent({ keepAlive: true });
      for (;;) {
        const { status, connection } = await post(leaving, own, `load ${place}`);
        if (status !== 200 || connection === 'close') return status;
      }
    });
    await Promise.all(callers.map((_, place) => arrival(`load ${place}`)));

    const stopped = leaving.stop();
    await unready(leaving);
    expect(await Promise.all(callers)).toEqual(Array(8).fill(200));
    expect(await idle.closed).toBe(1001);
    for (const script of ['wait http', 'wait socket']) await (await arrival(script)).answer();
    expect((await slowHttp).status).toBe(200);
    expect((await busy.answer(slowSocket)).code).toBe(200);
    expect(await busy.closed).toBe(1001);
    expect((await inSession.run('commit', { session: 'one', aliases })).code).toBe(200);
    await inSession.answer(inSession.send('close', { session: 'one' }));
    await stopped;
    await expect
      .poll(async () => (await cluster.api.listGateways({ params: cluster.params })).items)
      .toMatchObject([{ id: 'gateway-1' }]);
  });

  test('takes connections through its delay, and answers what outlasts its grace', async () => {
    const flags = ['--stop-delay', '6s', '--stop-grace', '1s'];
    const leaving = await cluster.addGateway({ engine: 'janusgraph', flags });
    const client = await connect(leaving);
    const open = client.send('eval', { gremlin: 'wait', aliases });
    await arrival('wait');
    // It names no graph, so it is served until the last call, and it never pauses.
    const hasty = await connect(leaving);
    hasty.socket.on('message', () => hasty.send('eval', { gremlin: '1' }));
    hasty.send('eval', { gremlin: '1' });
    const hastyRefusals = hasty.closed.then(
      () => hasty.heard.filter(({ code }) => code === 596).length,
    );
    await makeStale('a', 'b');
    await until('a request is held', async () => {
      client.send('eval', { gremlin: 'maybe held', aliases });
      return metric('held_requests', leaving);
    });
    const held = client.send('eval', { gremlin: 'held', aliases });

    const stopped = leaving.stop();
    await unready(leaving);
    const heldHttp = post(leaving, new Agent(), 'held');
    await stopped;
    expect((await heldHttp).status).toBe(503);
    expect((await client.answer(held)).code).toBe(596);
    expect(await client.answer(open)).toMatchObject({
      code: 500,
      message: expect.stringContaining('may or may not have run'),
    });
    expect(await client.closed).toBe(1001);
    expect(await hastyRefusals).toBeLessThanOrEqual(1);
  });
});

test('several workers are one gateway, which outlives any of them', async () => {
  const flags = ['--workers', 2, '--stop-grace', '2m'];
  const pooled = await cluster.addGateway({ engine: 'janusgraph', flags });
  const id = pooled.args[pooled.args.indexOf('--id') + 1];
  const vitals = async (of = id) => {
    const { items } = await cluster.api.listGateways({ params: cluster.params });
    return items.find((one) => one.id === of)?.vitals;
  };
  const workers = (count: number) =>
    until(`${count} workers have started`, () => {
      const pids = [...pooled.output.matchAll(/"pid":(\d+).*is serving/g)].map(([, pid]) => +pid);
      return pids.length === count ? pids : undefined;
    });

  const clients = [await connect(pooled), await connect(pooled)];
  for (const client of clients) await client.run('begin', { session: 'one', aliases });
  for (const worker of [1, 2])
    await expect.poll(() => metric(`sessions{worker="${worker}"}`, pooled)).toBe(1);
  await expect.poll(async () => (await vitals())!.traffic!.sockets).toBe(2);

  // A worker that has not heard of a change holds back the whole gateway's word on it.
  const [victim] = await workers(2);
  process.kill(victim, 'SIGSTOP');
  let revision: number;
  try {
    await makeStale('a');
    revision = await metric('watch_revision');
    const later = Date.now() + 1500;
    await until('the other gateway has beaten twice', async () => {
      return Date.parse((await vitals('gateway-1'))!.seenAt) > later;
    });
    expect((await vitals())!.revision).toBeLessThan(revision);
  } finally {
    process.kill(victim, 'SIGKILL');
  }
  await until('it acknowledges', async () => (await vitals())!.revision >= revision);
  await expect.poll(async () => (await vitals())!.traffic!.sockets).toBe(1);

  await workers(3);
  await until('both serve', async () => (await metric('workers', pooled)) === 2);
  expect(await metric('worker_restarts_total', pooled)).toBe(1);
  for (const client of clients) client.socket.terminate();
  const later = [await connect(pooled), await connect(pooled)];
  const waiting = later.map((one, at) => one.send('eval', { gremlin: `wait ${at}`, aliases }));
  const open = await Promise.all(later.map((_, at) => arrival(`wait ${at}`)));
  expect(open.map(({ replica }) => replica)).toEqual(['b', 'b']);

  const stopped = pooled.stop();
  await unready(pooled);
  for (const [at, client] of later.entries()) {
    await open[at].answer();
    expect((await client.answer(waiting[at])).code).toBe(200);
  }
  await stopped;
  await expect.poll(vitals).toBeUndefined();

  // No worker may go on routing by a table that nobody keeps current.
  await pooled.start();
  const orphans = [await connect(pooled), await connect(pooled)];
  await pooled.kill();
  await Promise.all(orphans.map(({ closed }) => closed));
});

test('a worker that cannot be forked is tried again until it serves', async () => {
  // Workers are forked through a link, which the test can break.
  const node = join(scratchFolder(), 'node');
  function linkTo(target: string) {
    symlinkSync(target, `${node}.next`);
    renameSync(`${node}.next`, node);
  }
  linkTo(process.execPath);
  const preload = encodeURIComponent(`process.execPath = ${JSON.stringify(node)}`);
  const pooled = await cluster.addGateway({
    engine: 'janusgraph',
    flags: ['--workers', 2],
    env: { NODE_OPTIONS: `--import=data:text/javascript,${preload}` },
  });
  onTestFinished(() => pooled.stop());
  const [, victim] = await until('a worker serves', () =>
    /"pid":(\d+).*is serving/.exec(pooled.output),
  );

  // Node reports the first failure as an event, and throws the second, as it does when memory is short.
  linkTo(`${node}.absent`);
  process.kill(Number(victim), 'SIGKILL');
  await until('a fork finds no program', () => /spawn .* ENOENT/.test(pooled.output));
  linkTo(node);
  await until('a fork throws', () => pooled.output.includes('ELOOP'));
  linkTo(process.execPath);

  await until('both serve', async () => (await metric('workers', pooled)) === 2);
  expect(await metric('worker_restarts_total', pooled)).toBeGreaterThanOrEqual(3);
  expect(pooled.crashes).toEqual([]);
});

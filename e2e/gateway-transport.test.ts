import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { writeTable } from '../server/gateway/table/saved-table.ts';
import { http } from './support/http.ts';
import { Part } from './support/part.ts';
import { freePort, scratchFolder } from './support/scratch.ts';
import { tableOf } from './support/table.ts';
import { until } from './support/until.ts';

// The gateway runs on a saved table, in front of scripted servers that can misbehave as no real one would on cue.
type Behaviour = (request: IncomingMessage, response: ServerResponse, replica: string) => unknown;
let behave: Behaviour;
let seen: string[] = [];
let pings = 0;

async function startReplica(id: string) {
  const port = await freePort();
  // Connections are counted, so none may close for being idle.
  const server = createServer({ keepAliveTimeout: 600_000 }, (incoming, response) => {
    if (incoming.url === '/versions') return void response.end(String(++pings));
    seen.push(`${incoming.method} ${incoming.url}`);
    void behave(incoming, response, id);
  });
  const start = () => once(server.listen(port, '127.0.0.1'), 'listening');
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  await start();
  return { url: `http://127.0.0.1:${port}`, start, stop };
}

const [a, b, gremlinA, gremlinB] = await Promise.all(['a', 'b', 'a', 'b'].map(startReplica));
const G = '/graphspaces/DEFAULT/graphs/g';
const DATA = `${G}/graph/edges`;
const WEBSOCKET = { connection: 'upgrade', upgrade: 'websocket' };
const sha = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');
const digest: Behaviour = async (incoming, response) => response.end(sha(await buffer(incoming)));
let gateway: Part;

/** Unlike `fetch`, it sends the path and the headers as they are given. */
function open(method: string, path: string, headers: OutgoingHttpHeaders = {}) {
  const outgoing = request(gateway.url, { method, path, headers }).on('error', () => {});
  const answer = once(outgoing, 'response').then(([incoming]) => incoming as IncomingMessage);
  answer.catch(() => {});
  return { outgoing, answer };
}

async function send(method: string, path: string, headers?: OutgoingHttpHeaders, body?: Buffer) {
  const { outgoing, answer } = open(method, path, headers);
  outgoing.end(body);
  const incoming = await answer;
  return {
    status: incoming.statusCode,
    headers: incoming.headers,
    text: String(await buffer(incoming)),
  };
}

const metrics = async () => (await http('GET', `${gateway.metricsUrl}/metrics`)).body as string;
const query = (gremlin: string) =>
  http('POST', `${gateway.url}/gremlin`, { gremlin, aliases: { g: '__g_DEFAULT-g' } });

beforeAll(async () => {
  const folder = scratchFolder();
  const replicas = {
    a: { url: a.url, gremlinUrl: gremlinA.url },
    b: { url: b.url, gremlinUrl: gremlinB.url },
  };
  const graphs = { g: {}, behind: { generation: 3 } };
  await writeTable(join(folder, 'gateway-local-one.table'), tableOf({ replicas, graphs }));
  const nobody = `http://127.0.0.1:${await freePort()}`;
  const flags = [
    '--engine',
    'hugegraph',
    '--id',
    'one',
    '--port',
    0,
    '--metrics-port',
    0,
    '--hold',
    '500ms',
  ];
  gateway = await new Part([
    'gateway',
    ...flags,
    '--coordinator',
    nobody,
    '--data-dir',
    folder,
  ]).start();
});
afterAll(() =>
  Promise.all([gateway.kill(), ...[a, b, gremlinA, gremlinB].map((one) => one.stop())]),
);
beforeEach(async () => {
  await until(
    'every replica is reachable',
    async () => !/_reachable\{.*\} 0/.test(await metrics()),
  );
  seen = [];
});

// It must come first: once the slow one has answered anything, its peer can be found late beside it.
test('a slow replica gets no more while another is idle', async () => {
  const stuck = new Promise<[ServerResponse, string]>(
    (resolve) => (behave = (_, response, id) => resolve([response, id])),
  );
  const first = send('GET', DATA);
  const [response, slow] = await stuck;
  behave = (_, next, id) => next.end(id);
  for (let round = 0; round < 20; round++) expect((await send('GET', DATA)).text).not.toBe(slow);
  response.end();
  await first;
});

test('end-to-end headers pass both ways, and hop-by-hop ones do not', async () => {
  behave = (incoming, response) => {
    response.writeHead(418, {
      connection: 'x-private',
      'x-private': '1',
      'set-cookie': ['a=1', 'b=2'],
    });
    response.end(JSON.stringify(incoming.headers));
  };
  const given = {
    authorization: 'Bearer t',
    connection: 'x-hop',
    'x-hop': '1',
    te: 'trailers',
    'x-kept': '1',
  };
  const answer = await send('GET', '/unknown/route?q=%2F', {
    ...given,
    origin: gateway.url,
    upgrade: 'h2c',
  });
  expect(seen).toEqual(['GET /unknown/route?q=%2F']);
  expect(Object.keys(JSON.parse(answer.text)).sort()).toEqual([
    'authorization',
    'connection',
    'host',
    'x-kept',
  ]);
  expect(answer).toMatchObject({ status: 418, headers: { 'set-cookie': ['a=1', 'b=2'] } });
  expect(answer.headers).not.toHaveProperty('x-private');
});

test.each([
  ['a foreign Host', DATA, { host: 'example.test' }, 403],
  ['a foreign Origin', DATA, { origin: 'http://example.test' }, 403],
  ['a WebSocket at another path', DATA, WEBSOCKET, 404],
  ['a WebSocket of a foreign Origin', '/gremlin', { ...WEBSOCKET, origin: 'http://a.test' }, 403],
  ['a dot segment', '/versions/../gremlin', {}, 400],
])('%s is refused, and reaches no replica', async (_, path, headers, status) => {
  const answer = await send('GET', path, headers);
  expect([answer.status, typeof JSON.parse(answer.text).message, seen]).toEqual([
    status,
    'string',
    [],
  ]);
});

test('a request that offers h2c is served as a plain one, with its body', async () => {
  behave = digest;
  const offer = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };
  const body = randomBytes(100_000);
  expect(await send('POST', DATA, offer, body)).toMatchObject({ status: 200, text: sha(body) });
});

test('bodies stream both ways', async () => {
  behave = (incoming, response) => incoming.pipe(response);
  const { outgoing, answer } = open('POST', DATA);
  outgoing.write('first');
  const incoming = await answer;
  expect(String((await once(incoming, 'data'))[0])).toBe('first');
  const rest = randomBytes(8 << 20);
  outgoing.end(rest);
  expect(sha(await buffer(incoming))).toBe(sha(rest));
});

test('an answer that comes before the upload has ended is delivered', async () => {
  behave = (_, response) => response.writeHead(401).end('who?');
  const { outgoing, answer } = open('POST', DATA);
  outgoing.write('first');
  expect(String(await buffer(await answer))).toBe('who?');
  behave = digest;
  expect((await send('GET', DATA)).status).toBe(200);
});

test('a script that is too large is refused', async () => {
  const answer = await send(
    'POST',
    '/gremlin',
    { 'content-type': 'application/json' },
    Buffer.alloc(5 << 20),
  );
  expect([answer.status, seen]).toEqual([413, []]);
});

test('a caller who leaves frees the replica', async () => {
  let closed = false;
  behave = (_, response) => response.on('close', () => (closed = true));
  const { outgoing } = open('GET', DATA);
  outgoing.end();
  await until(
    'the call is in flight',
    async () => seen.length && /_in_flight\{.*\} 1/.test(await metrics()),
  );
  outgoing.destroy();
  await until('it is abandoned', async () => closed && !/_in_flight\{.*\} 1/.test(await metrics()));
  expect(seen).toHaveLength(1);
});

test.each([
  ['a read is repeated', 'GET', DATA, 200, 2],
  ['a write is not repeated', 'POST', DATA, 502, 1],
  ['Cypher by GET is not repeated', 'GET', `${G}/cypher?cypher=CREATE`, 502, 1],
  ['Gremlin by GET is not repeated', 'GET', '/gremlin?gremlin=1', 502, 1],
])('when a connection breaks, %s', async (_, method, path, status, calls) => {
  behave = (incoming, response) => (seen.length === 1 ? incoming.socket.destroy() : response.end());
  expect([(await send(method, path)).status, seen.length]).toEqual([status, calls]);
});

test('an answer that is cut short is not passed off as whole', async () => {
  behave = (incoming, response) => response.write('half', () => incoming.socket.destroy());
  await expect(send('GET', DATA)).rejects.toThrow();
  expect(seen).toHaveLength(1);
});

test('writes go round a replica that refuses connections, until both its ports are back', async () => {
  behave = digest;
  await Promise.all([a.stop(), gremlinA.stop()]);
  const body = randomBytes(200_000);
  // It also gives the gateway time to see its idle connections close.
  const isOut = async () => /_reachable\{replica="a",port="rest"\} 0/.test(await metrics());
  while (!(await isOut())) {
    const answer = await send('POST', DATA, {}, body);
    expect(answer).toMatchObject({ text: sha(body), headers: { 'x-graphwarden-replica': 'b' } });
  }
  await a.start();
  pings = 0;
  await until('its REST port has answered twice', () => pings >= 2);
  expect(await isOut()).toBe(true);
  await gremlinA.start();
  await until(
    'it serves again',
    async () => (await send('GET', DATA)).headers['x-graphwarden-replica'] === 'a',
  );
});

test('a connection to the Gremlin port is kept after a result and closed after an error', async () => {
  const uses = new Map<unknown, string[]>();
  behave = async (incoming, response) => {
    const { gremlin } = JSON.parse(String(await buffer(incoming)));
    uses.set(incoming.socket, [...(uses.get(incoming.socket) ?? []), gremlin]);
    response.writeHead(gremlin === 'bad' ? 500 : 200).end(JSON.stringify({ message: gremlin }));
  };
  for (let round = 0; round < 40; round++) {
    const script = round % 8 === 7 ? 'bad' : `echo${round}`;
    expect((await query(script)).body.message).toBe(script);
  }
  const histories = [...uses.values()];
  expect(histories.filter((scripts) => scripts.slice(0, -1).includes('bad'))).toEqual([]);
  expect(histories.length).toBeLessThanOrEqual(7);
  expect(new Set(seen)).toEqual(new Set(['POST /']));
});

test('a script goes elsewhere when a replica turns out to lack its graph', async () => {
  const unbound = JSON.stringify({ message: 'Could not rebind [g] to [__g_DEFAULT-g]' });
  behave = (_, response) =>
    seen.length === 1 ? response.writeHead(400).end(unbound) : response.end('{}');
  expect([(await query('g.addV()')).status, seen.length]).toEqual([200, 2]);

  behave = (_, response) => response.writeHead(400).end(unbound);
  expect(await query('g.addV()')).toMatchObject({
    status: 503,
    body: { message: expect.stringContaining('was not run') },
  });
});

test('a replica that has restarted unseen never makes a listed graph look unknown', async () => {
  const refuse = (response: ServerResponse, message: string) =>
    response.writeHead(404).end(JSON.stringify({ message }));
  const write = (body: Buffer) => send('POST', DATA, { 'content-length': body.length }, body);
  behave = (_, response) =>
    seen.length === 1 ? refuse(response, "Graph 'g' does not exist") : response.end('{}');
  expect([(await write(Buffer.from('{}'))).status, seen.length]).toEqual([200, 2]);

  behave = async (incoming, response) => {
    await buffer(incoming);
    refuse(response, "Graph 'g' does not exist");
  };
  expect([(await send('GET', DATA)).status, seen.length]).toEqual([503, 4]);
  // A body that has streamed cannot be sent again.
  expect([(await write(randomBytes(1 << 20))).status, seen.length]).toEqual([503, 5]);

  behave = (_, response) => refuse(response, "Edge 'e' does not exist");
  expect([(await send('GET', `${DATA}/e`)).status, seen.length]).toEqual([404, 6]);
});

test('a graph that is ready nowhere gets 503, and its native GET says why', async () => {
  behave = (_, response) => response.end('{"name":"behind"}');
  const refused = await send('GET', '/graphs/behind/graph/vertices');
  expect(refused).toMatchObject({ status: 503, headers: { 'retry-after': '1' } });
  expect([refused.text.includes('DEGRADED'), seen]).toEqual([true, []]);
  expect(JSON.parse((await send('GET', '/graphs/behind')).text)).toMatchObject({
    name: 'behind',
    status: { state: 'DEGRADED', ready: 0 },
  });
});

test("an unknown graph is looked for with the caller's own credentials, at a bounded rate", async () => {
  behave = ({ headers }, response) =>
    response.writeHead(headers.authorization === 'right' ? 404 : 401).end('{}');
  const ask = (name: string, authorization: string) =>
    send('GET', `/graphs/${name}/schema`, { authorization });
  const [right, wrong] = await Promise.all([ask('nope', 'right'), ask('nope', 'wrong')]);
  expect([right.status, JSON.parse(right.text).message, wrong.status]).toEqual([
    404,
    "Graph 'nope' does not exist",
    401,
  ]);

  seen = [];
  const began = Date.now();
  const flood = await Promise.all(Array.from({ length: 150 }, (_, n) => ask(`nope${n}`, 'right')));
  expect(flood.filter(({ status }) => status !== 404 && status !== 503)).toEqual([]);
  expect(seen.length).toBeLessThanOrEqual(21 + (Date.now() - began) / 50);
});

test("a replica's refusal with a header that is not valid is not passed on", async () => {
  behave = ({ socket }) => socket.end('HTTP/1.1 401 No\r\na: b\x01\r\ncontent-length: 0\r\n\r\n');
  const { status } = await send('DELETE', `${G}/graph/edges/1`);
  const asked = await send('GET', '/graphs/odd/schema', { authorization: 'other' });
  expect([status, asked.status]).toEqual([502, 503]);
});

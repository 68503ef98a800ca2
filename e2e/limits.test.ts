// One client must not stall the rest. Every part runs under a cap on its heap.
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { graphOn, person } from './support/builtin.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { until } from './support/until.ts';

const env = { NODE_OPTIONS: '--max-old-space-size=128' };
let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster({ servers: 0, coordinatorEnv: env });
  await cluster.addServer({ env });
  await cluster.addGateway({ env, flags: ['--send-timeout', '4s', '--hold', '2s'] });
  const schema = {
    properties: { numbers: { type: 'double', cardinality: 'list' } },
    vertices: { row: { properties: ['numbers'] } },
  } as any;
  await cluster.api.createGraph({
    params: cluster.graph('shop'),
    body: { template: 'social', schema },
  });
});
afterAll(async () => {
  const { coordinators, servers, gateways } = cluster;
  const lost = await cluster.api.listEvents({ query: { type: 'replica.lost' } as any });
  await cluster.stop();
  expect([...coordinators, ...servers, ...gateways].flatMap(({ crashes }) => crashes)).toEqual([]);
  expect(lost.items).toEqual([]);
});

async function post(path: string, body: string) {
  const { url } = graphOn(cluster.gateways[0], 'shop');
  const answer = await fetch(url + path, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
  });
  return `${answer.status} ${await answer.text()}`;
}
const times = <T>(length: number, make: (place: number) => T) =>
  Array.from({ length }, (_, place) => make(place));
const row = (numbers: string) => `{"label":"row","properties":{"numbers":[${numbers}]}}`;

test.each([
  ['four million zeros', `[${'0,'.repeat(4_000_000)}0]`, /^413 .*at most 250000 values/],
  [
    'a text of 8 MB',
    JSON.stringify([person('a', { city: 'x,'.repeat(4_000_000) })]),
    /^400 .*at most 1048576 bytes/,
  ],
  ['a body past the limit', JSON.stringify('x'.repeat(9_000_000)), /^413 .*at most 8388608 bytes/],
  [
    'numbers that grow when they are stored',
    `[${row(`${'1e308,'.repeat(140_000)}0`)}]`,
    /^400 .*written in full/,
  ],
  ['a negative zero', `[${row('-0.0')}]`, /^400 .*negative zero/],
])('%s is refused, again and again', async (_, body, words) => {
  for (let round = 0; round < 4; round++) {
    const answers = await Promise.all(times(3, () => post('/graph/vertices/batch', body)));
    expect(answers).toEqual(times(3, () => expect.stringMatching(words)));
  }
});

test('a body that trickles in gets 408', async () => {
  const socket = connect(Number(new URL(cluster.gateways[0].url).port), '127.0.0.1');
  socket.write(
    'POST /graphs/shop/graph/vertices HTTP/1.1\r\nhost: localhost\r\ncontent-length: 999\r\n\r\n',
  );
  const trickle = setInterval(() => socket.write(' '), 300);
  const [answer] = await once(socket, 'data').finally(() => clearInterval(trickle));
  socket.destroy();
  expect(String(answer)).toMatch(/^HTTP\/1.1 408/);
});

test('of 50 equal creates on a server, one is answered with 201', async () => {
  const answers = await Promise.all(
    times(50, () => graphOn(cluster.servers[0], 'once').call('POST', '', {})),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([201, ...times(49, () => 400)]);
});

test("an actor's name in UTF-8 is kept", async () => {
  const headers = { 'x-graphwarden-actor': Buffer.from('José ☃').toString('latin1') };
  const [answer] = await once(
    request(cluster.graphUrl('named'), { method: 'PUT', headers }).end(),
    'response',
  );
  await text(answer);
  const { items } = await cluster.api.listEvents({ query: { name: 'named' } });
  expect(items.at(-1)!.actor).toBe('José ☃');
});

test('200 watchers of a large state, half of which never read, hold up no other', async () => {
  const properties = Object.fromEntries(
    times(500, (n) => [`a_property_with_a_long_name_${n}`, 'text']),
  );
  await Promise.all(
    times(30, (n) =>
      cluster.api.createGraph({
        params: cluster.graph(`g${n}`),
        body: { schema: { properties } as any },
      }),
    ),
  );
  let whole = 0;
  const sockets = times(200, (place) => {
    const socket = new WebSocket(
      `${cluster.coordinators[0].url.replace('http', 'ws')}/api/v1/watch`,
    );
    if (place % 2) return socket.on('open', () => socket.pause());
    return socket.on('message', (data) => (whole += Number(String(data).endsWith('"done":true}'))));
  });
  await until('each reader has its snapshot', () => whole === 100);
  await cluster.api.createGraph({ params: cluster.graph('after'), body: {} });
  for (const socket of sockets) socket.terminate();
});

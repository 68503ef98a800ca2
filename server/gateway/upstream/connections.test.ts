import { once } from 'node:events';
import { createServer } from 'node:net';
import type { AddressInfo, Socket } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Connections } from './connections.ts';
import type { Call } from './connections.ts';

const answer = (body: string, more = '') =>
  `HTTP/1.1 200 OK\r\n${more}content-length: ${body.length}\r\n\r\n${body}`;

/** A server that writes `reply` for each call's head. */
async function start(reply: string) {
  const sockets: Socket[] = [];
  const server = createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    socket.on('data', (bytes) => bytes.includes(' HTTP/1.1') && socket.write(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const connections = new Connections({
    replica: 'a',
    address,
    servername: undefined,
    closeAfterError: false,
  });
  onTestFinished(() => {
    connections.retire();
    server.close();
  });
  const send = (call: Partial<Call> = {}) =>
    connections.send({ method: 'GET', path: '/', headers: [], ...call });
  return { sockets, connections, send };
}

test.each<[string, string, Partial<Call>, number]>([
  ['is kept after a plain call', answer('a'), {}, 1],
  ['is kept after a POST', answer('a'), { method: 'POST', body: Buffer.alloc(9000) }, 1],
  ['is closed after a GET with a body', answer('a'), { body: Buffer.from('x') }, 2],
  ['is closed when the server soon would', answer('a', 'keep-alive: timeout=1\r\n'), {}, 2],
  ['is closed when the server says so', answer('a', 'connection: close\r\n'), {}, 2],
  ['is closed after an answer and the start of another', `${answer('a')}HTT`, {}, 2],
  ['is closed after two answers to one call', answer('a') + answer('b'), {}, 2],
])('a connection %s', async (_, reply, call, count) => {
  const { sockets, connections, send } = await start(reply);
  const results = [await send(call), await send(call)];
  expect(results).toMatchObject(Array(2).fill({ reply: { body: Buffer.from('a') } }));
  expect([sockets.length, connections.open]).toEqual([count, 0]);
});

test.each<[string, (socket: Socket) => unknown]>([
  ['speaks on', (socket) => socket.write(answer('stray'))],
  ['closes', (socket) => socket.end()],
])('an idle connection that the server %s serves no further call', async (_, act) => {
  const { sockets, send } = await start(answer('a'));
  await send();
  act(sockets[0]);
  await once(sockets[0], 'close');
  expect(await send({ method: 'POST' })).toMatchObject({ reply: { body: Buffer.from('a') } });
});

test.each([
  ['before its answer', '', { headersTimeout: 1 }],
  ['within it', answer('abc').slice(0, -1), { bodyTimeout: 1 }],
])('a server that goes silent %s is given up', async (_, reply, deadline) => {
  const { connections, send } = await start(reply);
  expect([(await send(deadline)).ending, connections.open]).toEqual(['silent', 0]);
});

test.each([
  ['no HTTP', 'SSH-2.0\r\n'],
  ['two lengths', answer('ab', 'content-length: 1\r\n')],
  ['a length beside chunks', answer('ab', 'transfer-encoding: chunked\r\n')],
  ['a head without an end', `HTTP/1.1 200 OK\r\nx: ${'a'.repeat(100_000)}`],
])('an answer with %s is not taken for one', async (_, reply) => {
  expect(await (await start(reply)).send()).toMatchObject({ ending: 'broken' });
});

test.each([{ path: '/ HTTP/1.1\r\n' }, { headers: ['authorization', 'a\r\nb: c'] }])(
  'a call that could be read as another is not sent (%#)',
  async (call) => {
    const { send } = await start(answer('a'));
    expect(await send(call)).toMatchObject({ ending: 'unsent' });
  },
);

test('a call that is broken off counts as unsent only until it is written', async () => {
  const { sockets, connections, send } = await start('');
  const written = send();
  await vi.waitUntil(() => sockets[0]?.bytesRead, 30_000);
  const waiting = send();
  expect(connections.open).toBe(2);
  connections.breakOff('it is lost', () => true);
  expect([(await written).ending, (await waiting).ending]).toEqual(['broken', 'unsent']);
});

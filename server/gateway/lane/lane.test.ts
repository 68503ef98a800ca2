import { once } from 'node:events';
import { Agent, get } from 'node:http';
import type { IncomingMessage, ServerOptions } from 'node:http';
import { connect } from 'node:net';
import { buffer, text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createListener, listen } from '../../runtime/listen.ts';
import type { Handle } from '../caller.ts';
import type { Response } from '../response.ts';
import { Lane } from './lane.ts';

const seed = Number(process.env.SEED ?? 8);
const GET = 'GET / HTTP/1.1\r\nhost: a\r\n\r\n';
const soon = <T>(look: () => T) => vi.waitUntil(look, { timeout: 30_000, interval: 1 });

async function start(handle: Handle<unknown>, options: ServerOptions = {}) {
  const ways: string[] = [];
  const note: Handle<void> = (request, response) => {
    ways.push('body' in request ? 'lane' : 'node');
    handle(request, response);
  };
  const server = createListener({}, options, note);
  const lane = new Lane(server, note);
  const url = await listen(server, { host: '127.0.0.1', port: 0 });
  onTestFinished(() => (server.close(), lane.closeAllConnections()));
  async function open() {
    const client = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
    const [accepted] = await once(server, 'connection');
    const closed = new Promise((resolve) => accepted.on('close', resolve));
    return { client: client.setNoDelay(), accepted, closed };
  }
  return { url, ways, lane, open };
}

/** Text in which a piece that is out of place shows. */
const counting = (size: number) =>
  Array.from({ length: size / 4 + 1 }, (_, n) => n)
    .join()
    .slice(0, size);

const echo: Handle<unknown> = async (request, response) => {
  const body = 'body' in request ? request.body : await buffer(request);
  await new Promise(setImmediate);
  response.writeHead(200, []);
  response.end(Buffer.from(`<${request.url} ${body ?? ''}>`));
};

test('every request is answered once and in order, however its bytes are cut', async () => {
  const { open, ways } = await start(echo);
  const forms = {
    empty: () => '\r\n',
    sized: (body: string) => `content-length: ${body.length}\r\n\r\n${body}`,
    chunked: (body: string) =>
      `transfer-encoding: chunked\r\n\r\n${body.length.toString(16)}\r\n${body}\r\n0\r\n\r\n`,
  };
  const step = fc.record({
    form: fc.constantFrom('empty', 'sized', 'sized', 'sized', 'chunked'),
    size: fc.constantFrom(1, 30, 30, 40_000, 200_000),
    cuts: fc.array(fc.nat(90), { maxLength: 2 }),
    waits: fc.constantFrom(true, true, false),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 5 }), async (steps) => {
      const { client } = await open();
      let heard = '';
      client.on('data', (bytes) => (heard += bytes));
      const answers = () => heard.match(/<.*?>/g) ?? [];
      const expected: string[] = [];
      for (const [n, { form, size, cuts, waits }] of steps.entries()) {
        const body = form === 'empty' ? '' : counting(size);
        let rest = `POST /${n} HTTP/1.1\r\nhost: a\r\n${forms[form](body)}`;
        for (const cut of [...cuts, Infinity]) {
          client.write(rest.slice(0, cut));
          rest = rest.slice(cut);
          await new Promise(setImmediate);
        }
        expected.push(`</${n} ${body}>`);
        if (waits) await soon(() => answers().length >= expected.length);
      }
      await soon(() => answers().length >= expected.length);
      expect(answers()).toEqual(expected);
      client.destroy();
    }),
    { seed, numRuns: 150 },
  );
  expect(new Set(ways)).toEqual(new Set(['lane', 'node']));
});

test('large requests that wait behind an open one keep their bytes in order', async () => {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const { open } = await start(async (request, response) => {
    await released;
    echo(request, response);
  });
  const { client, accepted } = await open();
  client.write(GET);
  await soon(() => accepted.bytesRead > 0);
  const bodies = [20_000, 400_000, 60_000, 60_000].map(counting);
  for (const body of bodies)
    client.write(`POST / HTTP/1.1\r\nhost: a\r\ncontent-length: ${body.length}\r\n\r\n${body}`);
  client.write('GET / HTTP/1.1\r\nhost: a\r\nconnection: close\r\n\r\n');
  await soon(() => accepted.isPaused() && accepted.readableLength > 0);
  release();
  const answers = (await text(client)).match(/(?<=<\/ ).*?(?=>)/g)!;
  expect(answers.map((answer, n) => answer === (bodies[n - 1] ?? ''))).toEqual(Array(6).fill(true));
});

const large = 'é'.repeat(100_000);
test.each<[string, number, string[], string[], string]>([
  ['a whole body', 200, [], ['one'], 'one'],
  ['a large one', 200, [], [large], large],
  ['a body in pieces', 200, [], ['one', '', large, 'two'], `one${large}two`],
  ['pieces and an empty end', 200, [], ['one', ''], 'one'],
  ['pieces of a known length', 200, ['content-length', '6'], ['one', 'two'], 'onetwo'],
  ['204', 204, [], ['never', 'sent'], ''],
  ['304', 304, ['content-length', '6'], [''], ''],
])('a client reads %s, and can reuse the connection', async (_, status, headers, pieces, body) => {
  const { url, ways } = await start((_, response) => {
    response.writeHead(status, headers);
    for (const piece of pieces.slice(0, -1)) response.write(Buffer.from(piece));
    response.end(Buffer.from(pieces.at(-1)!));
  });
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const sockets = new Set();
  for (let round = 0; round < 2; round++) {
    const [answer] = (await once(get(url, { agent }), 'response')) as [IncomingMessage];
    sockets.add(answer.socket);
    expect([answer.statusCode, await text(answer)]).toEqual([status, body]);
    expect(answer.headers).toMatchObject({ date: expect.any(String), 'keep-alive': 'timeout=5' });
  }
  expect([sockets.size, ways[0]]).toEqual([1, 'lane']);
});

async function withOpenRequest() {
  const responses: Response[] = [];
  const stage = await start((_, response) => responses.push(response));
  const connection = await stage.open();
  connection.client.write(GET);
  return { ...stage, ...connection, response: await soon(() => responses[0]) };
}

test('refuses a header that could end a line, and can still answer', async () => {
  const { client, response } = await withOpenRequest();
  expect(() => response.writeHead(200, ['a', 'b\r\nc: d'])).toThrow();
  expect(() => response.writeHead(200, { 'a: b\r\nc': 'd' })).toThrow();
  response.shouldKeepAlive = false;
  response.writeHead(502, { 'set-cookie': ['a', 'b'], 'content-length': 2, none: undefined });
  response.end('no', 'latin1');
  expect(await text(client)).toMatch(
    /^HTTP\/1.1 502 Bad Gateway\r\nset-cookie: a\r\nset-cookie: b\r\ncontent-length: 2\r\ndate: .*\r\nconnection: close\r\n\r\nno$/,
  );
});

test.each(['end', 'resetAndDestroy'] as const)(
  'hears of a caller that leaves by %s',
  async (how) => {
    const { client, response } = await withOpenRequest();
    client.write(GET);
    client[how]();
    await new Promise<void>((resolve) => response.on('close', resolve));
    expect(response.destroyed).toBe(true);
  },
);

test('holds a writer back until its reader has caught up', async () => {
  const { client, response } = await withOpenRequest();
  response.writeHead(200, []);
  expect(response.write(Buffer.alloc(32 * 2 ** 20))).toBe(false);
  client.resume();
  await new Promise<void>((resolve) => response.once('drain', resolve));
});

test('stops reading a client that floods behind an open request', async () => {
  const { client, accepted } = await withOpenRequest();
  client.write(Buffer.alloc(32 * 2 ** 20));
  await soon(() => accepted.isPaused() && accepted.readableLength > 0);
  expect(accepted.bytesRead).toBeLessThan(2 ** 20);
});

test('a stop closes idle connections first, and the others when it is told to', async () => {
  const { lane, open, accepted, closed } = await withOpenRequest();
  const unused = await open();
  await soon(() => (lane.closeIdleConnections(), unused.accepted.destroyed));
  expect(accepted.destroyed).toBe(false);
  lane.closeAllConnections();
  await closed;
});

test('a stop spares a connection whose first request may be on its way', async () => {
  const { lane, open } = await start(echo);
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { client, accepted } = await open();
  lane.closeIdleConnections();
  client.write(GET);
  await once(client, 'data');
  lane.closeIdleConnections();
  expect(accepted.destroyed).toBe(true);
});

test.each([
  ['nothing', ''],
  ['half a body', 'POST / HTTP/1.1\r\nhost: a\r\ncontent-length: 2\r\n\r\n{'],
  ['no second request', GET],
])('closes a connection that sends %s', async (_, bytes) => {
  const { open } = await start(echo, { headersTimeout: 50, keepAliveTimeout: 50 });
  const { client, accepted, closed } = await open();
  client.write(bytes);
  await closed;
  expect(accepted.destroyed).toBe(true);
});

import { once } from 'node:events';
import { createServer } from 'node:http';
import { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PlainReader } from './plain-request.ts';

const seed = Number(process.env.SEED ?? 8);
const read = (text: string) => new PlainReader().read(Buffer.from(text, 'latin1'));
const withHeader = (line: string) => `POST /a HTTP/1.1\r\nHost: b\r\n${line}\r\n\r\n`;

test('reads a whole request, and waits for a body that is short', () => {
  const head = withHeader('Content-Length:  2 \r\nConnection: Keep-Alive');
  expect(read(`${head}{}`)).toEqual({
    method: 'POST',
    url: '/a',
    headers: { host: 'b', 'content-length': '2', connection: 'Keep-Alive' },
    body: Buffer.from('{}'),
  });
  expect(read(`${head}{`)).toBe('partial');
  expect(read(`${head}{}G`)).toBeUndefined();
});

test.each([
  'Transfer-Encoding: chunked',
  'Transfer-Encoding : chunked',
  'A: b\nTransfer-Encoding: chunked',
  'A: b\r\n folded',
  'Content-Length: +0',
  'Content-Length: 0\r\nContent-Length: 0',
  'Content-Length: 65537',
  'Connection: close',
  'Expect: 100-continue',
  'Upgrade: websocket',
  'host: c',
  'constructor: c',
  `A: ${'b'.repeat(9000)}`,
])('leaves a request with %j to Node', (line) => {
  expect(read(withHeader(line))).toBeUndefined();
});

async function asNodeReads(bytes: Buffer) {
  const server = createServer().on('clientError', (error) => server.emit('error', error));
  const socket = new Duplex({ read() {}, write: (_, __, done) => done() });
  server.emit('connection', socket);
  socket.push(bytes);
  const [request, response] = await once(server, 'request');
  const { method, url, headers } = request;
  const body = await buffer(request);
  expect(response.shouldKeepAlive).toBe(true);
  socket.destroy();
  return { method, url, headers, body: body.length ? body : undefined };
}

const byte = fc.nat(255).map((code) => String.fromCharCode(code));
const word = fc.string({ unit: 'grapheme-ascii', maxLength: 6 });
const request = fc
  .record({
    method: fc.constantFrom('GET', 'POST', 'PUT', 'DELETE', 'HEAD'),
    path: fc.string(),
    names: fc.subarray(['Accept', 'cookie', 'AUTHORIZATION', 'x-1', 'Keep-Alive', 'TE', 'Trailer']),
    value: fc.string(),
    body: fc.string({ unit: byte }),
    edits: fc.array(fc.tuple(fc.nat(200), fc.nat(2), fc.oneof(byte, word)), { maxLength: 2 }),
  })
  .map(({ method, path, names, value, body, edits }) => {
    const lines = [`${method} /${path} HTTP/1.1`, 'Host: h', `Content-Length: ${body.length}`];
    let text = [...lines, ...names.map((name) => `${name}:${value}`), '', body].join('\r\n');
    for (const [at, cut, put] of edits) text = text.slice(0, at) + put + text.slice(at + cut);
    return Buffer.from(text, 'latin1');
  });

test("whatever it takes, Node's parser reads the same, also after other requests", async () => {
  const reader = new PlainReader();
  let taken = 0;
  await fc.assert(
    fc.asyncProperty(request, async (bytes) => {
      const plain = reader.read(bytes);
      if (typeof plain !== 'object') return;
      taken++;
      expect(plain).toEqual(await asNodeReads(bytes));
    }),
    { seed, numRuns: 3000 },
  );
  expect(taken).toBeGreaterThan(500);
});

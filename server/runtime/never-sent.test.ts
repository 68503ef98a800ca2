import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { errors, request } from 'undici';
import { expect, test } from 'vitest';
import { neverSent } from './never-sent.ts';

const system = (syscall: string, code: string) =>
  Object.assign(new Error(`${syscall} ${code}`), { syscall, code });

test.each([
  [system('getaddrinfo', 'ENOTFOUND'), true],
  [system('connect', 'EHOSTUNREACH'), true],
  [system('connect', 'ENETUNREACH'), true],
  [new errors.ConnectTimeoutError(), true],
  [new AggregateError([system('connect', 'ETIMEDOUT'), system('connect', 'ECONNREFUSED')]), true],
  [system('read', 'EHOSTUNREACH'), false],
  [system('write', 'ENETUNREACH'), false],
  [new errors.HeadersTimeoutError(), false],
  [new AggregateError([system('connect', 'ECONNREFUSED'), system('read', 'ECONNRESET')]), false],
  [new Error('the server said ECONNREFUSED'), false],
])('%s, by itself or from fetch: %s', (cause, expected) => {
  expect([cause, new TypeError('fetch failed', { cause })].map(neverSent)).toEqual([
    expected,
    expected,
  ]);
});

test.each([
  ['fetch', fetch],
  ['undici', request],
])('with %s, a cut call may have arrived and one to a closed port has not', async (_, call) => {
  const server = createServer((_request, response) => response.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  expect(await call(url).catch(neverSent)).toBe(false);
  await once(server.close(), 'close');
  expect(await call(url).catch(neverSent)).toBe(true);
});

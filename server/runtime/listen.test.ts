import type { IncomingMessage } from 'node:http';
import { expect, test } from 'vitest';
import { guardRequest } from './guard.ts';
import { mayScrape } from './health.ts';
import { requireLoopback } from './listen.ts';

test.each(['127.0.0.1', '127.8.9.10', '::1', '::ffff:127.0.0.1'])('%s is loopback', (host) => {
  expect(() => requireLoopback({ host }, 'Do this.')).not.toThrow();
});

test.each(['0.0.0.0', '::', '192.0.2.1', '::ffff:192.0.2.1', '127.0.0.1.example', ''])(
  '"%s" is refused',
  (host) => expect(() => requireLoopback({ host }, 'Do this.')).toThrow(/^Refusing.*Do this\.$/),
);

test.each([
  ['192.0.2.1:7400', true],
  ['[2001:db8::1]:7400', true],
  ['Warden.example:443', true],
  ['192.0.2.1.example', false],
  ['other.example', false],
])('the Host %s passes: %s', (host, passes) => {
  expect(guardRequest({ host }, ['warden.example']) === undefined).toBe(passes);
});

test.each([
  ['127.0.0.1', undefined, undefined, true],
  ['0.0.0.0', undefined, undefined, false],
  ['0.0.0.0', undefined, 'Bearer undefined', false],
  ['0.0.0.0', 'right', 'Bearer right', true],
  ['0.0.0.0', 'right', 'Bearer wrong', false],
  ['127.0.0.1', 'right', undefined, false],
])(
  'on %s with the metrics token %s, %s may scrape: %s',
  (host, metricsToken, authorization, may) => {
    const request = { headers: { authorization } } as IncomingMessage;
    expect(mayScrape(request, { host, port: 0, allowedHosts: [], metricsToken })).toBe(may);
  },
);

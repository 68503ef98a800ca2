import { once } from 'node:events';
import { createServer } from 'node:http';
import type { ServerResponse } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listen } from '../runtime/listen.ts';
import { bounds } from './bounds.ts';
import { Drain } from './drain.ts';

const GET = 'GET / HTTP/1.1\r\nhost: a\r\n\r\n';
const GRACE_MS = 60_000;

/** The drain's clock stands still until a test moves it. */
async function start() {
  vi.useFakeTimers({ toFake: ['performance'] });
  const stopping = new AbortController();
  const drain = new Drain({ stopDelayMs: 0, stopGraceMs: GRACE_MS }, stopping.signal);
  const server = createServer(drain.around(async () => {}));
  drain.watch(server);
  const url = await listen(server, { host: '127.0.0.1', port: 0 });
  const drained = drain.run(server, undefined);
  onTestFinished(() => {
    vi.useRealTimers();
    server.close().closeAllConnections();
  });
  async function open() {
    const client = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
    const [accepted] = await once(server, 'connection');
    async function ask(): Promise<ServerResponse> {
      client.write(GET);
      return (await once(server, 'request'))[1];
    }
    return { client, accepted, ask, closed: once(accepted, 'close') };
  }
  /** Returns when the drain has had its first look at the connections. */
  async function stop() {
    stopping.abort();
    while (server.listening) await new Promise(setImmediate);
  }
  return { open, stop, drained };
}

test('a stop closes idle and unused connections first, and the others when its grace ends', async () => {
  const { open, stop, drained } = await start();
  const [idle, unused, busy] = [await open(), await open(), await open()];
  (await idle.ask()).end();
  await busy.ask();
  await stop();
  vi.advanceTimersByTime(bounds.quietMs);
  await Promise.all([idle.closed, unused.closed]);
  expect(busy.accepted.destroyed).toBe(false);
  vi.advanceTimersByTime(GRACE_MS);
  await Promise.all([busy.closed, drained]);
});

test('a stop spares a connection whose first request may be on its way', async () => {
  const { open, stop, drained } = await start();
  const { client, ask } = await open();
  await stop();
  (await ask()).end('served');
  expect(await text(client)).toMatch(/Connection: close\r\n.*served$/s);
  await drained;
});

test('a stop lets an answer that has ended reach a slow reader', async () => {
  const { open, stop } = await start();
  const { client, ask } = await open();
  const size = 32 * 2 ** 20;
  (await ask()).end(Buffer.alloc(size));
  vi.advanceTimersByTime(bounds.quietMs);
  await stop();
  expect((await text(client)).length).toBeGreaterThan(size);
});

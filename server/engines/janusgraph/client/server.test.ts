import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import type { WebSocket } from 'ws';
import { z } from 'zod';
import { Server } from './server.ts';

const { signal } = new AbortController();

/** A server that answers every script but `hold` with 1, except on its `silent` connections. */
async function start() {
  const listener = new WebSocketServer({ host: '127.0.0.1', port: 0, autoPong: false });
  const silent = new Set<WebSocket>();
  const held: (() => void)[] = [];
  listener.on('connection', (socket) => {
    socket.on('ping', () => silent.has(socket) || socket.pong());
    socket.on('message', (frame: Buffer) => {
      const { requestId, args } = JSON.parse(frame.subarray(frame.indexOf('{')).toString());
      const answer = { requestId, status: { code: 200 }, result: { data: { '@value': ['1'] } } };
      if (args.gremlin === 'hold') held.push(() => socket.send(JSON.stringify(answer)));
      else if (!silent.has(socket)) socket.send(JSON.stringify(answer));
    });
  });
  await once(listener, 'listening');
  const url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  const server = new Server({ url, credentials: null });
  onTestFinished(() => {
    vi.useRealTimers();
    server.close();
    listener.close();
  });
  return {
    sockets: listener.clients,
    held,
    silence: () => listener.clients.forEach((socket) => silent.add(socket)),
    run: (text: string, options = {}) =>
      server.run({ name: text, text }, null, z.number(), { signal, ...options }),
  };
}

test('one script that goes unanswered ends the idle connections too', async () => {
  const { sockets, silence, run } = await start();
  await Promise.all([run('a'), run('b'), run('c')]);
  expect(sockets.size).toBe(3);
  silence();
  await expect(run('d', { deadlineMs: 50 })).rejects.toMatchObject({ failure: 'unavailable' });
  expect(await run('e')).toBe(1);
});

test('a long script is waited for while the server answers pings, and no longer', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const { sockets, held, silence, run } = await start();
  const hold = () => run('hold', { writes: true, deadlineMs: 180_000 });
  const heldBy = async (count: number) => {
    while (held.length < count) await new Promise((resolve) => setTimeout(resolve, 5));
  };

  const slow = hold();
  await heldBy(1);
  const [socket] = sockets as Set<WebSocket>;
  for (let pings = 0; pings < 20; pings++) {
    vi.advanceTimersToNextTimer();
    await once(socket!, 'ping');
    // The answer to this follows the reading of the server's pong.
    socket!.ping();
    await once(socket!, 'pong');
  }
  held[0]!();
  expect(await slow).toBe(1);

  const lost = hold();
  await heldBy(2);
  silence();
  vi.advanceTimersByTime(35_000);
  await expect(lost).rejects.toMatchObject({
    failure: 'outcomeUnknown',
    message: expect.stringContaining('went silent'),
  });
});

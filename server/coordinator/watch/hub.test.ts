import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { closeServer, listen } from '../../runtime/listen.ts';
import { REPLAYED_EVENTS, WatchHub } from './hub.ts';

test('replays are bounded together, and a resume beyond that gets a snapshot', async () => {
  const position = { revision: 20_000, id: randomUUID() };
  const reads: ((rows: never[]) => void)[] = [];
  const context: any = {
    ledger: { position, clusters: new Map(), ageMs: Infinity, follow() {}, sync() {} },
    database: { query: () => new Promise((resolve) => reads.push(resolve)) },
    keyring: { follow() {} },
    indexes: { listen() {} },
  };
  const stop = new AbortController();
  const hub = new WatchHub(context, { admit: () => ({ grant: null }) } as any, stop.signal);
  const server = createServer().on('upgrade', (...upgrade) => hub.accept(...upgrade));
  const url = await listen(server, { host: '127.0.0.1', port: 0 });
  onTestFinished(() => (stop.abort(), closeServer(server, 0)));
  const resume = () => new WebSocket(`${url}/?after=0&afterId=${randomUUID()}`);

  const most = REPLAYED_EVENTS / position.revision;
  const first = Array.from({ length: most }, resume);
  await Promise.all(first.map((socket) => once(socket, 'open')));
  const [message] = await once(resume(), 'message');
  expect([JSON.parse(message).type, reads.length]).toEqual(['snapshot', most]);

  reads[0]([]);
  await once(resume(), 'open');
  expect(reads).toHaveLength(most + 1);
});

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { IncomingMessage } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { limits } from '../../contract/limits.ts';
import { closeServer, listen } from '../../runtime/listen.ts';
import { REPLAYED_EVENTS, WatchHub } from './hub.ts';

const position = { revision: 20_000, id: randomUUID() };

/** `reads` are the database's, which the test answers. */
async function startHub(admit: (request: IncomingMessage) => object = () => ({ grant: null })) {
  const reads: ((rows: never[]) => void)[] = [];
  const context: any = {
    ledger: { position, clusters: new Map(), ageMs: Infinity, follow() {}, sync() {} },
    database: { query: () => new Promise((resolve) => reads.push(resolve)) },
    keyring: { follow() {} },
    indexes: { listen() {} },
  };
  const stop = new AbortController();
  const hub = new WatchHub(context, { admit } as any, stop.signal);
  const server = createServer().on('upgrade', (request, socket, head) =>
    hub
      .accept(request, socket, head)
      .catch(({ problem }) => socket.end(`HTTP/1.1 ${problem.status} No\r\n\r\n`)),
  );
  const url = await listen(server, { host: '127.0.0.1', port: 0 });
  onTestFinished(() => (stop.abort(), closeServer(server, 0)));
  return { url, reads };
}

test("an agent's token cannot take the places of another's", async () => {
  const most = vi.spyOn(limits, 'watchersPerToken', 'get').mockReturnValue(1 as never);
  onTestFinished(() => most.mockRestore());
  const { url } = await startHub(({ headers }) => ({
    grant: {
      role: 'agent',
      cluster: 'local',
      token: { id: headers.authorization, name: 'agents' },
    },
  }));
  const open = (authorization: string) =>
    once(
      new WebSocket(`${url}/?cluster=local&kinds=graph`, { headers: { authorization } }),
      'message',
    );
  await open('one');
  await expect(open('one')).rejects.toThrow('429');
  await open('another');
});

test('replays are bounded together, and a resume beyond that gets a snapshot', async () => {
  const { url, reads } = await startHub();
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

import { once } from 'node:events';
import type { RequestListener } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { closeServer, createListener, listen } from './listen.ts';
import { MOST_PIPELINED } from './pipelining.ts';

/** Sends `count` requests in one write. The last asks for the connection to be closed. */
async function pipeline(count: number, handle: RequestListener) {
  const server = createListener({}, {}, handle);
  const { port } = new URL(await listen(server, { host: '127.0.0.1', port: 0 }));
  onTestFinished(() => closeServer(server, 0));
  const client = connect(Number(port), '127.0.0.1').on('error', () => {});
  const [accepted] = await once(server, 'connection');
  const requests = Array.from({ length: count }, (_, n) => {
    const connection = n === count - 1 ? 'close' : 'keep-alive';
    return `POST /${n} HTTP/1.1\r\nhost: a\r\nconnection: ${connection}\r\ncontent-length: 1\r\n\r\nx`;
  });
  client.write(requests.join(''));
  return { client, closed: new Promise((resolve) => accepted.on('close', resolve)) };
}

test.each<[string, RequestListener]>([
  ['at once', (request, response) => response.end(`<${request.url}x>`)],
  ['later', async (request, response) => response.end(`<${request.url}${await text(request)}>`)],
])('pipelined requests that are answered %s are all answered, in order', async (_, handle) => {
  const { client } = await pipeline(MOST_PIPELINED, handle);
  expect((await text(client)).match(/<.*?>/g)).toEqual(
    Array.from({ length: MOST_PIPELINED }, (_, n) => `</${n}x>`),
  );
});

test('each response that a handler got is closed when its caller leaves', async () => {
  let open = 0;
  const { client, closed } = await pipeline(5, (request, response) => {
    open++;
    request.resume();
    response.once('close', () => open--);
  });
  await expect.poll(() => open, { timeout: 30_000 }).toBeGreaterThan(0);
  client.destroy();
  await closed;
  await expect.poll(() => open).toBe(0);
});

test('a connection with too many requests in line is cut', async () => {
  let begun = 0;
  const { closed } = await pipeline(MOST_PIPELINED + 2, () => begun++);
  await closed;
  expect(begun).toBe(1);
});

import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { ProblemError } from '../../contract/api/problem.ts';
import { listen } from '../../runtime/listen.ts';
import { Caller } from './caller.ts';

test('a stop ends the reading of a body whose caller leaves without sending the rest', async () => {
  const server = createServer();
  const url = await listen(server, { host: '127.0.0.1', port: 0 });
  onTestFinished(() => server.close().closeAllConnections());
  const client = connect(Number(new URL(url).port), '127.0.0.1');
  client.write('POST / HTTP/1.1\r\nhost: a\r\ncontent-length: 10\r\n\r\nhalf');
  const [request, response] = await once(server, 'request');
  const reply = { status: 504, headers: {}, body: Buffer.from('stopped') };
  const caller = new Caller(request, response, { begin: () => ({ bytes: 0 }) as any }, () => reply);

  const reading = caller.readBody().catch((error: unknown) => error);
  const reason = new ProblemError('timeout', 'An operator stopped this request.');
  caller.stop(reason);
  expect(String(await once(client, 'data'))).toMatch(/^HTTP\/1.1 504/);
  client.destroy();
  expect(await reading).toBe(reason);
});

import { expect, test } from 'vitest';
import { z } from 'zod';
import { script } from '../../server/engines/janusgraph/client/script.ts';
import { Server } from '../../server/engines/janusgraph/client/server.ts';
import { credentials, groovy, servers } from '../support/janusgraph.ts';
import { freePort } from '../support/scratch.ts';

const { signal } = new AbortController();
const of = (body) => ({ name: 'a test', text: `def answer = { ${body} }\n${script().text}` });
const run = (settings, body, options = {}) =>
  new Server({ url: servers[0].url, credentials, ...settings }).run(of(body), null, z.any(), {
    signal,
    ...options,
  });

test('values go in and come out as text', async () => {
  const input = { "it's": '"${System.exit(1)}" \\ \' é 😀 \u0000', list: [1, null, true] };
  expect(await groovy(0, 'input', input)).toEqual(input);
});

test("a script that throws is refused in the server's words", async () => {
  await expect(run({}, 'throw new IllegalStateException("no good")')).rejects.toMatchObject({
    failure: 'refused',
    message: 'no good',
  });
});

test('missing and wrong credentials are refused, and the password is not shown', async () => {
  await expect(run({ credentials: null }, '1')).rejects.toThrow(/GRAPHWARDEN_ENGINE_PASSWORD/);
  const wrong = run({ credentials: { username: 'admin', password: 'hunter2' } }, '1');
  await expect(wrong).rejects.toMatchObject({ failure: 'refused' });
  await expect(wrong).rejects.not.toThrow(/hunter2/);
});

test('a write that was sent and not answered has an unknown outcome', async () => {
  const options = { writes: true, deadlineMs: 3000 };
  // It connects first, so that the write is sent however slow the server is.
  const server = new Server({ url: servers[0].url, credentials });
  await server.run(of('1'), null, z.any(), { signal });
  await expect(
    server.run(of('Thread.sleep(60000)'), null, z.any(), { signal, ...options }),
  ).rejects.toMatchObject({ failure: 'outcomeUnknown' });
  const url = `http://127.0.0.1:${await freePort()}`;
  await expect(run({ url }, '1', options)).rejects.toMatchObject({ failure: 'unavailable' });
});

test('a change of the management graph is tried again when another has just made its label', async () => {
  const answer = `
    def answer = {
      int attempts = 0
      onVertex('nobody') { vertex, transaction ->
        if (++attempts == 1) 2.times { transaction.makeVertexLabel('contested').make() }
        attempts
      }
    }`;
  const text = script('client/graphs', 'graphs/records').text.replace(
    /.*graphwardenInput/,
    `${answer}\n$&`,
  );
  const server = new Server({ url: servers[0].url, credentials });
  expect(await server.run({ name: 'a test', text }, null, z.any(), { signal })).toBe(2);
});

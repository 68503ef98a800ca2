import { once } from 'node:events';
import { createServer, get, request } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { bounds } from '../server/gateway/bounds.ts';
import { writeTable } from '../server/gateway/table/saved-table.ts';
import { closeServer, listen } from '../server/runtime/listen.ts';
import { flood } from './support/flood.ts';
import { http } from './support/http.ts';
import { scrape } from './support/metrics.ts';
import { Part } from './support/part.ts';
import { freePort, scratchFolder } from './support/scratch.ts';
import { tableOf } from './support/table.ts';
import { until } from './support/until.ts';

const MIB = 1 << 20;
/** Several times what the system's buffers take on two connections. */
const LARGE_MIB = 128;
let sentMib = 0;
let openAnswers = 0;

function* largeAnswer() {
  const chunk = Buffer.alloc(MIB);
  for (sentMib = 0; sentMib < LARGE_MIB; sentMib++) yield chunk;
}

// An idle connection that closed just as it was reused would fail a script.
const replica = createServer({ keepAliveTimeout: 600_000 }, (incoming, response) => {
  if (incoming.url!.endsWith('/large')) {
    openAnswers++;
    response.on('close', () => openAnswers--);
    Readable.from(largeAnswer(), { objectMode: false }).pipe(response);
  } else incoming.resume().on('end', () => response.end('{}'));
});
let replicaUrl: string;
let gateway: Part;

const statusOf = async (path: string) => (await http('GET', gateway.url + path)).status;
const held = async () => (await scrape(gateway)).graphwarden_gateway_held_requests;

async function startGateway(...flags: string[]) {
  const folder = scratchFolder();
  await writeTable(
    join(folder, 'gateway-local-one.table'),
    tableOf({
      replicas: { a: { url: replicaUrl, gremlinUrl: replicaUrl } },
      graphs: { g: {}, behind: { generation: 3 } },
    }),
  );
  return new Part([
    ...['gateway', '--engine', 'hugegraph', '--id', 'one', '--port', 0, '--metrics-port', 0],
    ...['--data-dir', folder, ...flags],
    ...['--coordinator', `http://127.0.0.1:${await freePort()}`],
  ]).start();
}

beforeAll(async () => {
  replicaUrl = await listen(replica, { host: '127.0.0.1', port: 0 });
  gateway = await startGateway('--hold', '5m');
});
afterAll(() => Promise.all([gateway.kill(), closeServer(replica, 0)]));

test('a flood of held requests is refused beyond its bound, while other graphs are served', async () => {
  const url = `${gateway.url}/graphs/behind/graph/vertices`;
  const { statuses, leave } = flood(url, bounds.heldRequests + 20);
  await until('the surplus is answered', () => statuses.length >= 20);
  expect(await statusOf('/graphs/g/graph/vertices')).toBe(200);
  expect([await held(), statuses]).toEqual([bounds.heldRequests, Array(20).fill(503)]);
  leave();
  await expect.poll(held).toBe(0);
});

test('a caller that does not read holds its replica back, and nobody else', async () => {
  const [answer] = await once(get(`${gateway.url}/graphs/g/graph/large`), 'response');
  let [last, still] = [-1, 0];
  await until('the flow has stopped', async () => {
    expect(await statusOf('/graphs/g/graph/vertices')).toBe(200);
    [last, still] = [sentMib, sentMib === last ? still + 1 : 0];
    return still >= 5;
  });
  expect(sentMib).toBeLessThan(LARGE_MIB / 2);
  let bytes = 0;
  for await (const chunk of answer) bytes += chunk.length;
  expect(bytes).toBe(LARGE_MIB * MIB);
});

test('a caller that never reads is cut off, and its replica is freed', async () => {
  const strict = await startGateway('--send-timeout', '1s');
  onTestFinished(() => strict.kill());
  const [answer] = await once(get(`${strict.url}/graphs/g/graph/large`), 'response');
  const ending = once(answer, 'end');
  expect(answer.statusCode).toBe(200);
  await until('the replica is freed', () => openAnswers === 0);
  answer.resume();
  await expect(ending).rejects.toThrow('aborted');
  expect((await http('GET', `${strict.url}/graphs/g/graph/vertices`)).status).toBe(200);
});

test('scripts that never finish arriving are refused beyond their bound, while small ones are served', async () => {
  const statuses: number[] = [];
  const almost = Buffer.alloc(bounds.wholeBodyBytes - 1, ' ');
  const headers = { 'content-type': 'application/json', 'content-length': almost.length + 1 };
  const uploads = Array.from({ length: bounds.uploadBytes / bounds.wholeBodyBytes + 2 }, () =>
    request(`${gateway.url}/gremlin`, { method: 'POST', headers }, (answer) => {
      statuses.push(answer.statusCode!);
    }).on('error', () => {}),
  );
  const leave = () => uploads.forEach((upload) => upload.destroy());
  onTestFinished(leave);
  for (const upload of uploads) upload.write(almost);
  const run = async (gremlin: string) =>
    (await http('POST', `${gateway.url}/gremlin`, { gremlin })).status;

  await until('the surplus is answered', () => statuses.length >= 2);
  expect(new Set(statuses)).toEqual(new Set([503]));
  expect(await run('1')).toBe(200);
  leave();
  const large = '1'.padEnd(bounds.wholeBodyBytes - 100);
  await until('there is room again', async () => {
    const all = await Promise.all([large, large, large, large].map(run));
    return all.every((status) => status === 200);
  });
});

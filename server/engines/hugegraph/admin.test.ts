// Servers that the launcher cannot start, and answers that a real one gives only by chance.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { hugegraphAdmin } from './admin.ts';
import { restartedBetween } from './graphs/boot.ts';
import { failureOfAnswer, failureOfCall } from './client/failures.ts';
import { withCreateDefaults } from './graphs/graph-config.ts';

const { signal } = new AbortController();
const HEALTHY = {
  '/versions': { versions: { core: '1.7.0' } },
  '/metrics/system': { basic: { uptime: 1e9 } },
  '/graphspaces': { graphSpaces: ['DEFAULT'] },
};

async function adminOf(answers: Record<string, object>, first: [number, object][] = []) {
  const server = createServer(async (request, response) => {
    const script = request.method === 'POST' && {
      result: { data: [((await json(request)) as any).bindings] },
    };
    const [status, body] = first.shift() ?? [
      200,
      script || { ...HEALTHY, '/metrics/backend': {}, ...answers }[request.url!],
    ];
    response.writeHead(status).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return hugegraphAdmin({ id: 'one', url, gremlinUrl: url, master: true, credentials: null });
}

describe('describe', () => {
  it.each([
    [
      { '/versions': { versions: { core: '1.5.0' } } },
      /1\.5\.0 keeps a created graph on one server/,
    ],
    [{ '/graphspaces': { graphSpaces: [] } }, /runs without PD/],
    [{ '/versions': { hello: 'world' } }, /did not answer as HugeGraph/],
  ])('refuses %j', async (answers, reason) => {
    const admin = await adminOf(answers);
    await expect(admin.describe(signal)).rejects.toMatchObject({
      failure: 'refused',
      message: expect.stringMatching(reason),
    });
  });

  it('waits for a busy server, and takes 1.10 to be later than 1.7', async () => {
    const admin = await adminOf({ '/versions': { versions: { core: '1.10.0' } } }, [
      [503, {}],
      [503, {}],
    ]);
    expect((await admin.describe(signal)).version).toBe('1.10.0');
    expect(await admin.diagnose(signal)).toMatchObject([{ kind: 'untestedVersion' }]);
  });

  it('gives probes that overlap one boot id', async () => {
    const admin = await adminOf({});
    const infos = await Promise.all([1, 2, 3].map(() => admin.describe(signal)));
    expect(new Set(infos.map(({ bootId }) => bootId)).size).toBe(1);
  });
});

it.each([
  {
    exception: 'class org.apache.hugegraph.exception.ExistedException',
    message: "The graph 'DEFAULT-a' has existed",
  },
  {
    exception: 'class java.lang.IllegalArgumentException',
    message: "The option 'store' conflict with existed",
  },
])('reads again when the watch opened the graph first: $message', async (lost) => {
  const admin = await adminOf({ '/graphspaces/DEFAULT/graphs/a': {} }, [[400, lost]]);
  const graph = {
    space: 'DEFAULT',
    name: 'a',
    uid: '',
    origin: 'created',
    nameDroppedAt: null,
  } as const;
  expect(await admin.exists(graph, signal)).toBe(true);
});

it.each([
  ['a second later', { uptimeMs: 21_000, askedAt: 1000, answeredAt: 1010 }, false],
  ['after a slow answer', { uptimeMs: 21_000, askedAt: 1000, answeredAt: 60_000 }, false],
  ['with less uptime', { uptimeMs: 15_000, askedAt: 16_000, answeredAt: 16_010 }, true],
  [
    'with more uptime, but too little',
    { uptimeMs: 50_000, askedAt: 90_000, answeredAt: 90_010 },
    true,
  ],
])('tells whether a server seen %s has restarted', (_, now, restarted) => {
  expect(restartedBetween({ uptimeMs: 20_000, askedAt: 0, answeredAt: 10 }, now)).toBe(restarted);
});

const nullIn = (method: string) => ({
  exception: 'class java.lang.NullPointerException',
  trace: [`org.apache.hugegraph.${method}(Unknown Source)`],
});

it.each([
  [400, { message: "The graph 'DEFAULT-a' has existed" }, 'refused', 'refused'],
  [500, { message: "Not exists BackendStoreProvider: 'x'" }, 'refused', 'refused'],
  [
    400,
    { message: 'Failed to put', cause: 'PDException: PD unreachable' },
    'unavailable',
    'outcomeUnknown',
  ],
  [500, nullIn('pd.client.KvClient.scanPrefix'), 'unavailable', 'outcomeUnknown'],
  [500, nullIn('core.GraphManager.createGraph'), 'refused', 'refused'],
  [400, { message: "Failed to remove graph config of 'g'" }, 'unavailable', 'outcomeUnknown'],
  [400, { message: "Failed to delete 'a/key' from pd" }, 'unavailable', 'outcomeUnknown'],
  [503, { message: 'The server is too busy' }, 'unavailable', 'unavailable'],
  [500, undefined, 'unavailable', 'outcomeUnknown'],
  [400, { message: 'For input string: ""' }, 'unavailable', 'refused'],
  [504, undefined, 'unavailable', 'outcomeUnknown'],
])('takes %i %j as %s for a read and %s for a write', (status, body, read, write) => {
  expect([false, true].map((writes) => failureOfAnswer(status, body, writes).failure)).toEqual([
    read,
    write,
  ]);
});

it.each([
  ['ECONNREFUSED', 'unavailable'],
  ['ECONNRESET', 'outcomeUnknown'],
])('takes a write that ended in %s as %s', (code, failure) => {
  expect(
    failureOfCall('http://server', Object.assign(new Error(code), { code }), true).failure,
  ).toBe(failure);
});

it("keeps a caller's settings", () => {
  const config = withCreateDefaults('sales', { nickname: 'Sales', 'vertex.cache_capacity': 100 });
  expect(config).toMatchObject({
    store: 'sales',
    nickname: 'Sales',
    'vertex.cache_capacity': 100,
    'edge.cache_capacity': '0',
  });
});

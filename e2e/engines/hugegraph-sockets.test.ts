import { afterAll, beforeAll, expect, test } from 'vitest';
import { password, servers, up, username } from '../../scripts/engines/hugegraph.mjs';
import { startCluster } from '../support/cluster.ts';
import { driverCases, driversOf } from '../support/gremlin-drivers.ts';
import type { DriverRig } from '../support/gremlin-drivers.ts';
import { Server } from '../../server/engines/hugegraph/client/server.ts';
import { http } from '../support/http.ts';
import { freshGraph, native, nativeDrop, stallStore } from '../support/hugegraph.ts';
import { startProxy } from '../support/proxy.ts';

const graph = freshGraph('sockets');
let rig: DriverRig;
let fronts: Awaited<ReturnType<typeof startProxy>>[];

beforeAll(async () => {
  await up();
  const cluster = await startCluster({ servers: 0 });
  const proxies = await Promise.all(servers.map(({ gremlinUrl }) => startProxy(gremlinUrl)));
  // A Gremlin port is on its server's host, so that must be the proxies' too.
  fronts = await Promise.all(servers.map(({ url }) => startProxy(url)));
  rig = {
    cluster,
    graph: graph.name,
    credentials: { username, password: password() },
    proxies: Object.fromEntries(fronts.map(({ url }, at) => [new URL(url).host, proxies[at]])),
    sourceOf: (name) => `__g_DEFAULT-${name}`,
    addKey: (name) => `g.getGraph().schema().propertyKey('${name}').asText().create(); 0`,
  };
  const flags = fronts.flatMap(({ url }, at) => [
    ...['--server', url],
    ...['--gremlin-port', new URL(proxies[at].url).port],
  ]);
  const env = { GRAPHWARDEN_ENGINE_PASSWORD: password() };
  await Promise.all([
    ...fronts.map(({ url }) =>
      cluster.addAgent({ flags: ['--engine', 'hugegraph', ...flags, '--for', url], env }),
    ),
    cluster.addGateway({ engine: 'hugegraph', flags: ['--hold', '3m'] }),
  ]);
  for (const replica of Object.keys(rig.proxies)) await cluster.untilReplica(replica, 'live');
});

afterAll(async () => {
  await rig.cluster.stop();
  await Promise.all([...fronts, ...Object.values(rig.proxies)].map((proxy) => proxy.stop()));
  await nativeDrop(graph);
});

driverCases(() => rig);

test('a write that has waited 10 s for a store is not acknowledged, but a read is', async () => {
  const { client, traversal } = driversOf(() => rig);
  const [scripts, g] = [client(), traversal()];
  await Promise.all([scripts.submit('1'), g.inject(1).next()]);
  const thawed = stallStore();
  const answers = Promise.allSettled([
    scripts.submit("g.addV('note').property('text', 'stalled')"),
    g.addV('note').property('text', 'stalled').next(),
    g.V().limit(1).count().next(),
  ]);
  await thawed;
  const unknown = {
    reason: { statusCode: 598, statusMessage: expect.stringContaining('may or may not have run') },
  };
  expect(await answers).toMatchObject([unknown, unknown, { status: 'fulfilled' }]);
});

test('a password whose Base64 holds a plus works on the Gremlin port, for callers and for agents', async () => {
  const user = { username: freshGraph('u').name.slice(-6).padStart(6, 'u'), password: 'a>>>cd' };
  const authorization = `Basic ${btoa(`${user.username}:${user.password}`)}`;
  expect(authorization).toContain('+');
  const made = await native(0, 'POST', '/graphspaces/DEFAULT/auth/users', {
    user_name: user.username,
    user_password: user.password,
  });
  expect(made.status, made.body.message).toBe(201);

  const answer = await http(
    'POST',
    `${rig.cluster.gateways[0].url}/gremlin`,
    { gremlin: '7' },
    { authorization },
  );
  expect(answer.body.result?.data ?? answer.body).toEqual([7]);
  const started = (gremlinUrl: string | null) =>
    new Server({ ...servers[0], gremlinUrl, credentials: user }).started(
      AbortSignal.timeout(30_000),
    );
  await started(servers[0].gremlinUrl);
  await expect(started(null)).rejects.toThrow('cannot take this password');
});

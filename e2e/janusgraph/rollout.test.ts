import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { serverNamed, start, stop, up } from '../../scripts/engines/janusgraph.mjs';
import { listAlerts } from '../support/alerts.ts';
import { startCluster } from '../support/cluster.ts';
import type { Cluster } from '../support/cluster.ts';
import { startDns } from '../support/dns.ts';
import type { Dns } from '../support/dns.ts';
import { http } from '../support/http.ts';
import { discardGraph, freshGraph } from '../support/janus-cluster.ts';
import { credentials, engineEnv, groovy, servers } from '../support/janusgraph.ts';
import { startLoad } from '../support/load.ts';
import { replicaOf } from '../support/native.ts';
import { runCli } from '../support/part.ts';
import { until } from '../support/until.ts';

const NAME = 'graphs.test';
const { host: FIRST, port: PORT } = servers[0];
const SECOND = '127.0.0.2';
const SLOW_MS = 120_000;
const { name } = freshGraph('roll');
const idAt = (host: string) => `${host}:${PORT}`;

let cluster: Cluster;
let dns: Dns;

// The addresses of one name share a port, and the launcher's second server has another.
const toSecond = createServer((client) => {
  pipeline(client, connect(servers[1].port, servers[1].host), client, () => {});
});

async function gremlin(script: string) {
  const answer = await http(
    'POST',
    cluster.gateways[0].url,
    { gremlin: script, aliases: { g: `${name}_traversal` } },
    { authorization: `Basic ${btoa(`${credentials.username}:${credentials.password}`)}` },
  );
  if (answer.status !== 200) throw new Error(`${answer.status} ${JSON.stringify(answer.body)}`);
  return answer;
}

const readyOn = (...hosts: string[]) =>
  until(
    `the graph is READY on ${hosts.join(' and ')} alone`,
    async () => {
      const { status } = await cluster.api.getGraph({ params: cluster.graph(name) });
      expect(status.replicas.map(({ id, state }) => [id, state])).toEqual(
        hosts.map((host) => [idAt(host), 'READY']),
      );
      return status.state === 'READY';
    },
    SLOW_MS,
  );

beforeAll(async () => {
  await up();
  await once(toSecond.listen(PORT, SECOND), 'listening');
  dns = await startDns({ [NAME]: [FIRST, SECOND] });
  cluster = await startCluster({ servers: 0 });
  const found = ['--server', `dns+http://${NAME}:${PORT}`, '--dns-server', dns.address];
  await cluster.addAgent({ flags: ['--engine', 'janusgraph', ...found], env: engineEnv });
  for (const host of [FIRST, SECOND]) await cluster.untilReplica(idAt(host), 'live');
  await cluster.addGateway({ engine: 'janusgraph' });
  const schema = { properties: { name: 'text' }, vertices: { person: { properties: ['name'] } } };
  const created = await http('PUT', `${cluster.graphUrl(name)}?timeout=100s`, { schema });
  expect(created.status, created.body.detail).toBe(201);
  await gremlin("g.addV('person').property('name', 'ada').iterate()");
}, 300_000);

afterAll(async () => {
  await cluster?.stop();
  await dns?.stop();
  toSecond.close();
  await Promise.all(['server3', 'server4'].map(stop));
  await up();
  await discardGraph(name);
}, 300_000);

test('servers are replaced one by one under new addresses, and no reader or operator notices', async () => {
  const reads = [1, 2].map(() =>
    startLoad('reading', 50, async () => {
      const answer = await gremlin("g.V().values('name')");
      expect(JSON.stringify(answer.body.result.data)).toContain('ada');
      return replicaOf(answer);
    }),
  );
  const hosts = [FIRST, SECOND];
  // Earlier tests may have killed a server.
  const inherited = (await listAlerts(cluster)).find(({ kind }) => kind === 'deadInstance');
  try {
    for (const [old, fresh] of [
      ['server1', 'server3'],
      ['server2', 'server4'],
    ]) {
      // It is in DNS well before it answers.
      const { host } = serverNamed(fresh);
      hosts.push(host);
      dns.names[NAME] = [...hosts];
      await cluster.untilReplica(idAt(host), 'lost');
      await start(fresh);
      await readyOn(...hosts);

      const leaving = hosts.shift()!;
      dns.names[NAME] = [...hosts];
      const hook = ['replica', 'drain', leaving, '--wait'];
      expect(await runCli(hook, { GRAPHWARDEN_URL: cluster.coordinators[0].url })).toMatchObject({
        code: 0,
      });
      await stop(old);
      if (leaving === SECOND) toSecond.close();
      await readyOn(...hosts);
      await Promise.all(reads.map((load) => load.advanced()));
    }
  } finally {
    await Promise.all(reads.map((load) => load.stop()));
  }

  expect(reads.flatMap(({ failures }) => failures)).toEqual([]);
  expect([...new Set(reads.flatMap(({ results }) => results))].sort()).toEqual(
    [FIRST, SECOND, ...hosts].map(idAt),
  );
  // The alert for an instance that was left open would come only 90 s from now.
  const instances = `def system = ConfiguredGraphFactory.open(input).openManagement()
    try { system.openInstances } finally { system.rollback() }`;
  expect(await groovy(serverNamed('server3').url, instances, name)).toHaveLength(hosts.length);
  // Other tests may have left graphs on these servers, with faults of their own.
  const ours = [name, 'graph'];
  const alerts = (await listAlerts(cluster)).filter(({ id }) => id !== inherited?.id);
  expect(alerts.filter(({ graph }) => !graph || ours.includes(graph.name))).toEqual([]);
  for (const graph of ours) await cluster.untilGraph(graph, 'READY');
}, 480_000);

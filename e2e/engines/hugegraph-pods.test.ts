// The servers as a Deployment has them: only port 8080, no names, and a new address at each start.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import {
  addAddress,
  kill,
  password,
  servers,
  start,
  up,
} from '../../scripts/engines/hugegraph.mjs';
import { hasNamespaces } from '../../scripts/engines/network.mjs';
import { listAlerts } from '../support/alerts.ts';
import { person, vertexPath } from '../support/builtin.ts';
import { startCluster } from '../support/cluster.ts';
import { dnsmasq, startDnsmasq } from '../support/dnsmasq.ts';
import { asAdmin, freshGraph } from '../support/hugegraph.ts';
import { startLoad } from '../support/load.ts';
import { graphClient } from '../support/native.ts';
import { runCli } from '../support/part.ts';
import { scratchFolder } from '../support/scratch.ts';
import { until } from '../support/until.ts';

describe.skipIf(!dnsmasq || !hasNamespaces())('behind a headless Service', () => {
  const pods = new Map(servers.map(({ name, url }) => [name, new URL(url).hostname]));
  const env = () => ({ GRAPHWARDEN_ENGINE_PASSWORD: password() });
  let dns: Awaited<ReturnType<typeof startDnsmasq>>;
  beforeAll(async () => {
    await up();
    dns = await startDnsmasq('servers.test', [...pods.values()]);
  });
  afterAll(() => up().finally(dns.stop));

  test('init finds the engine, the servers of a name, and the master of a list', async () => {
    async function init(flags: string[], more = {}) {
      const file = join(scratchFolder(), 'graphwarden.yaml');
      const run = await runCli(['init', '--output', file, ...flags], { ...env(), ...more });
      if (run.code) return run.stderr;
      expect(await runCli(['config', 'check', file], env())).toMatchObject({ code: 0 });
      for (const host of pods.values()) expect(run.stdout).toContain(host);
      expect((await runCli(['init', '--output', file, ...flags])).stderr).toContain('exists');
      return parse(readFileSync(file, 'utf8')).clusters.local;
    }
    const found = { engine: 'hugegraph', password: { env: 'GRAPHWARDEN_ENGINE_PASSWORD' } };
    const byName = ['--server', 'http://servers.test:8080', '--dns-server', dns.address];
    expect(await init(byName)).toEqual({
      ...found,
      servers: ['dns+http://servers.test:8080'],
      dnsServers: [dns.address],
    });
    const urls = servers.map(({ url }) => url).toReversed();
    expect(await init(['--server', urls.join()])).toEqual({
      ...found,
      servers: urls,
      master: servers[0].url,
    });
    expect(await init(byName, { GRAPHWARDEN_ENGINE_PASSWORD: 'wrong' })).toMatch(
      /As HugeGraph: .*(credentials|password)/,
    );
  });

  test('a rolling update and a scale-down fail no request, and leave no alert', async () => {
    const cluster = await startCluster({ servers: 0 });
    onTestFinished(() => cluster.stop());
    const { api, params } = cluster;
    const flags = [
      '--engine',
      'hugegraph',
      '--server',
      'dns+http://servers.test:8080',
      '--dns-server',
      dns.address,
    ];
    await cluster.addAgent({ flags, env: env() });
    const gateway = await cluster.addGateway({ engine: 'hugegraph' });
    const { name } = freshGraph('pods');
    const settled = () =>
      expect
        .poll(
          async () => {
            const { items } = await api.listReplicas({ params });
            return Object.fromEntries(
              items.map(({ id, state, capabilities }) => [id, [state, capabilities?.provisions]]),
            );
          },
          { timeout: 90_000 },
        )
        .toEqual(
          Object.fromEntries(
            [...pods].map(([pod, host]) => [`${host}:8080`, ['live', pod === 'server1']]),
          ),
        );
    await settled();
    await api.createGraph({
      params: cluster.graph(name),
      query: { timeout: '3m' },
      body: { template: 'social' },
    });

    const graph = graphClient(gateway.url, name, asAdmin());
    const write = async (id: string) => (await graph.ok('POST', '/graph/vertices', person(id))).id;
    const first = await write('first');
    const reads = startLoad('reads', 50, () => graph.ok('GET', vertexPath(first)));
    const writes = startLoad('writes', 50, (n) => write(`p${n}`));
    for (const pod of ['server2', 'server3', 'server1']) {
      // The documented preStop hook.
      await api.vacateReplica({ params: { ...params, replica: pods.get(pod)! } });
      await kill(pod);
      await dns.set([...pods.set(pod, addAddress(pod)).values()]);
      await start(pod);
      await settled();
      await until(
        'it serves the graph',
        async () => (await api.getGraph({ params: cluster.graph(name) })).status.ready === 3,
        90_000,
      );
      await writes.advanced();
    }
    await writes.stop();

    // With no hook, only a read can be sent again.
    await kill('server3');
    pods.delete('server3');
    await dns.set([...pods.values()]);
    await settled();
    await reads.advanced();
    await reads.stop();

    expect([...reads.failures, ...writes.failures]).toEqual([]);
    await api.dropGraph({ params: cluster.graph(name), query: { timeout: '3m' } });
    expect(await listAlerts(cluster)).toEqual([]);
  }, 600_000);
});

import { setTimeout as sleep } from 'node:timers/promises';
import { kill, pidOf, serverNamed, start, up } from '../../../scripts/engines/janusgraph.mjs';
import { isProblem } from '../../../server/contract/api/problem.ts';
import { stockCreate } from '../../support/janus-cluster.ts';
import { engineEnv, openSearchUrl } from '../../support/janusgraph.ts';
import { KEY, SCHEMA, SEARCH } from '../engine.ts';
import type { Engine } from '../engine.ts';
import { stockTarget } from '../nemesis.ts';
import type { Rig } from '../rig.ts';
import { PAIR } from '../stage.ts';
import type { Stage } from '../stage.ts';
import { janusgraphDialect, STRICT } from './janusgraph-dialect.ts';
import { searchPaths, storesOf } from './janusgraph-stores.ts';

const SERVERS = ['server1', 'server2', 'server3'].map(serverNamed);
const OPERATOR_PAUSE_MS = 2000;

/** It cures nothing: this is so that the faults meet both modes. */
function deferWherePossible({ api, params, onStop }: Stage) {
  async function defer() {
    const { items } = await api.listIndexes({ params });
    for (const { graph, name: index, mode, whyNotDeferred } of items) {
      if (mode === 'deferred' || whyNotDeferred !== null) continue;
      const about = { ...params, space: graph.space, name: graph.name, index };
      await api.setIndexMode({ params: about, body: { mode: 'deferred' } });
    }
  }
  let stopped = false;
  onStop(() => (stopped = true));

  void (async () => {
    for (; !stopped; await sleep(OPERATOR_PAUSE_MS))
      await defer().catch((error) => isProblem(error) || Promise.reject(error));
  })();
}

/** The launcher's cluster with a third server, an agent for each server, two indexers and two shields. */
export function janusgraphEngine(): Engine {
  process.env.JANUSGRAPH_DURABLE = '1';
  let behindGateways = false;
  const dialect = janusgraphDialect(() => behindGateways);
  /** Where a graph's servers write its index: at OpenSearch, or at the shields. */
  const indexHosts: string[] = [];
  let stores: ReturnType<typeof storesOf>;
  let inspected: string | undefined;
  let specs = 0;

  /** Starts what does not run yet, and gives an address for each server. */
  async function startServers(rig: Rig, { restarts }: { restarts: boolean }) {
    await up();
    await start('server3');
    const urls = SERVERS.map(({ url }) => url);
    stores = storesOf(urls, await searchPaths());
    rig.onStop(() => inspected && stores.clear(inspected));
    const target = (name: string) =>
      stockTarget(
        name,
        () => pidOf(name),
        restarts ? [() => kill(name), () => start(name)] : undefined,
      );
    rig.targets.push({ ...target('search'), weight: 2 }, target('cassandra'));
    const addresses: string[] = [];
    for (const { name, url } of SERVERS) {
      rig.targets.push({ ...target(name), weight: 2 });
      addresses.push(await rig.link(`the connections to ${name}`, url));
    }
    return addresses;
  }

  return {
    name: 'janusgraph',
    replicas: SERVERS.length,
    // A killed server's locks last five minutes.
    patienceMs: 360_000,
    dialect,
    owners: 5,
    reusesNames: true,
    adoptsCreates: true,

    userPauseMs: 600,
    faultPauseMs: 13_000,
    spec: () => ({
      schema: { ...SCHEMA, search: SEARCH },
      config: { ...STRICT, 'index.search.hostname': indexHosts[specs++ % indexHosts.length] },
    }),
    // Only JanusGraph knows that this name is reserved.
    doomedSpec: { schema: { properties: { label: 'text' } } },

    // Nothing would close a killed server's instances, and every later drop would wait for them.
    startAlone: (rig) => startServers(rig, { restarts: false }),

    async start(stage) {
      behindGateways = true;
      const addresses = await startServers(stage, { restarts: true });
      const envOf = async (name: string) => ({
        ...engineEnv,
        ...(await stage.databaseFor(name)),
        GRAPHWARDEN_OPENSEARCH_URL: await stage.link(`${name} to OpenSearch`, openSearchUrl),
        GRAPHWARDEN_OPENSEARCH_TIMEOUT: '5s',
      });
      const shields: string[] = [];
      for (const id of PAIR.map((n) => `shield-${n}`))
        shields.push(
          (await stage.addPart(id, ['shield', '--metrics-port', 0], await envOf(id))).url,
        );
      const direct = await stage.link('the servers to OpenSearch', openSearchUrl);
      for (const urls of [[direct], shields])
        indexHosts.push(urls.map((url) => new URL(url).host).join());

      const flags = ['--engine', 'janusgraph', ...addresses.flatMap((url) => ['--server', url])];
      for (const [place, url] of addresses.entries()) {
        const id = `agent-${place + 1}`;
        const own = [...flags, '--for', url, ...(await stage.coordinatorsFor(id))];
        await stage.addPart(id, ['agent', ...own], engineEnv);
      }
      for (const id of PAIR.map((n) => `indexer-${n}`)) {
        const own = ['--engine', 'janusgraph', '--id', id, '--lease', '15s', '--recheck', '40s'];
        await stage.addPart(id, ['indexer', ...own], await envOf(id));
      }
      deferWherePossible(stage);
    },

    async makeBystander(name) {
      await stockCreate(0, name, [], STRICT);
      for (const key of [KEY, 'count']) {
        const { outcome, note } = await dialect.addProperty(SERVERS[0].url, name, key);
        if (outcome !== 'ok') throw new Error(`The bystander has no schema: ${note}`);
      }
    },

    inspect: (expected, prefix) => stores.inspect(expected, (inspected = prefix)),
  };
}

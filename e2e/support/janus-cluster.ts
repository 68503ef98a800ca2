import { randomBytes, randomUUID } from 'node:crypto';
import { up } from '../../scripts/engines/janusgraph.mjs';
import type { GraphRef } from '../../server/engines/engine.ts';
import { janusgraphAdmin } from '../../server/engines/janusgraph/admin.ts';
import { startCluster } from './cluster.ts';
import type { ClusterOptions } from './cluster.ts';
import { credentials, engineEnv, groovy, serverFlags, servers } from './janusgraph.ts';

/** An Admin for each of the launcher's servers, each knowing the other. */
export const admins = servers.map(({ name, url }) =>
  janusgraphAdmin({
    id: name,
    url,
    gremlinUrl: url,
    master: false,
    credentials,
    peers: servers.map((peer) => ({ url: peer.url, gremlinUrl: peer.url, master: false })),
  }),
);

export function freshGraph(prefix: string): GraphRef {
  const name = `${prefix}_${randomBytes(4).toString('hex')}`;
  return { space: 'DEFAULT', name, uid: randomUUID(), origin: 'created', nameDroppedAt: null };
}

/** Removes a configured graph after a test, although a killed server has left an instance of it open. */
export async function discardGraph(name: string) {
  const uid = await groovy(
    0,
    `def configured = ConfiguredGraphFactory.getConfiguration(input)
     if (configured == null) return null
     if (configured['graphwarden.record'])
       return new groovy.json.JsonSlurperClassic().parseText(configured['graphwarden.record']).uid
     def system = ConfiguredGraphFactory.open(input).openManagement()
     system.openInstances.findAll { !it.endsWith('(current)') }.each { system.forceCloseInstance(it) }
     system.commit()
     configured['graphwarden.uid'] ?: UUID.randomUUID().toString()`,
    name,
  );
  if (uid === null) return;
  const graph = { ...freshGraph(name), name, uid, origin: 'adopted' as const };
  await admins[0].drop(graph, AbortSignal.timeout(120_000));
}

/** The launcher's servers as the cluster `local`: a coordinator, an agent for each, and by default a gateway. */
export async function startJanusCluster({ gateways = 1, ...options }: ClusterOptions = {}) {
  await up();
  const cluster = await startCluster({ ...options, servers: 0 });
  for (const { url } of servers) {
    await cluster.addAgent({
      flags: ['--engine', 'janusgraph', ...serverFlags, '--for', url],
      env: engineEnv,
    });
  }
  for (const { url } of servers) await cluster.untilReplica(new URL(url).host, 'live');
  for (let added = 0; added < gateways; added++) await cluster.addGateway({ engine: 'janusgraph' });
  return cluster;
}

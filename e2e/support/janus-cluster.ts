import gremlin from 'gremlin';
import { SHIPPED_CACHE, STORAGE } from '../../scripts/engines/janusgraph-config.mjs';
import { up } from '../../scripts/engines/janusgraph.mjs';
import { janusgraphAdmin } from '../../server/engines/janusgraph/admin.ts';
import { startCluster } from './cluster.ts';
import type { ClusterOptions } from './cluster.ts';
import { freshGraph } from './fresh-graph.ts';
import {
  credentials,
  engineEnv,
  groovy,
  openSearchUrl,
  serverFlags,
  servers,
} from './janusgraph.ts';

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

export { freshGraph };

/** A script on a graph's traversal source, by the makers' driver on a new connection. */
export async function query(url: string, graph: string, script: string, bindings: object = {}) {
  const { Client, auth } = gremlin.driver;
  const client = new Client(`${url.replace('http', 'ws')}/gremlin`, {
    traversalSource: `${graph}_traversal`,
    authenticator: new auth.PlainTextSaslAuthenticator(credentials.username, credentials.password),
  });
  try {
    return (await client.submit(script, bindings)).toArray();
  } finally {
    await client.close();
  }
}

export const keyspaces = (): Promise<string[]> =>
  groovy(
    0,
    `graph.backend.storeManager.session.execute('SELECT keyspace_name FROM system_schema.keyspaces')*.getString(0)`,
  );

export const dropKeyspace = (name: string) =>
  groovy(
    0,
    `graph.backend.storeManager.session.execute(com.datastax.oss.driver.api.core.cql.SimpleStatement
       .newInstance('DROP KEYSPACE IF EXISTS ' + input).setTimeout(java.time.Duration.ofSeconds(60)))
     null`,
    name,
  );

/** The script, and its input, that makes a graph with ConfiguredGraphFactory alone, with mixed indexes on the key `name`. */
export function stockCreation(name: string, indexes: string[] = [], more: object = {}) {
  const settings = {
    'graph.graphname': name,
    ...STORAGE,
    ...SHIPPED_CACHE,
    // With it on, the driver waits a second after each table.
    'storage.cql.metadata-schema-enabled': 'false',
    'index.search.backend': 'elasticsearch',
    'index.search.hostname': new URL(openSearchUrl).host,
    ...more,
  };
  // As ConfiguredGraphFactory.create does, it opens first: two servers that both make the tables collide.
  return [
    `def settings = new org.apache.commons.configuration2.MapConfiguration(input.settings)
     def made = org.janusgraph.core.util.GraphFactoryUtils.defineSchemaAndStart(
       new org.janusgraph.diskstorage.configuration.backend.CommonsConfiguration(settings))
     if (input.indexes) {
       def system = made.openManagement()
       def field = system.makePropertyKey('name').dataType(String).make()
       input.indexes.each { system.buildIndex(it, Vertex).addKey(field).buildMixedIndex('search') }
       system.commit()
     }
     made.close()
     ConfiguredGraphFactory.createConfiguration(settings)
     ConfiguredGraphFactory.open(input.settings['graph.graphname'])
     null`,
    { settings, indexes },
  ] as const;
}

export const stockCreate = (on: number, ...what: Parameters<typeof stockCreation>) =>
  groovy(on, ...stockCreation(...what));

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

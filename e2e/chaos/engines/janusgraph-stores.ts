// What Cassandra, OpenSearch and each server hold of a campaign's graphs, read past every part of Graphwarden.
import { indexPrefix } from '../../../server/engines/janusgraph/graphs/lifecycle.ts';
import { dropKeyspace, keyspaces } from '../../support/janus-cluster.ts';
import { groovy, openSearch } from '../../support/janusgraph.ts';
import { KEY } from '../engine.ts';
import type { Aftermath } from '../history.ts';
import { allHits } from './hits.ts';

const MANAGER = 'org.janusgraph.graphdb.management.JanusGraphManager.instance';

/** The script sees `vertices`: the configurations and records whose name begins with `input`. */
const onConfigurations = (work: string) => `
  def tx = org.janusgraph.graphdb.management.ConfigurationManagementGraph.instance.@graph.newTransaction()
  try {
    def vertices = tx.traversal().V().toList().findAll { it.property('graph.graphname').orElse('').startsWith(input) }
    ${work}
  } finally { if (tx.isOpen()) tx.rollback() }`;

/** It scans, as `has` would ask the index. */
const CONTENT = `
  def tx = ConfiguredGraphFactory.open(input).newTransaction()
  try {
    [uid: ConfiguredGraphFactory.getConfiguration(input)['graphwarden.uid'], held: tx.traversal().V().values('${KEY}').toList()]
  } finally { tx.rollback() }`;

async function read(method: string, path: string, request?: unknown) {
  const { status, body } = await openSearch(method, path, request);
  if (status !== 200) throw new Error(`OpenSearch answered ${path} with ${status}.`);
  return body;
}

/** The paths of the indexes and stored scripts of graphs that Graphwarden has made. */
export async function searchPaths(): Promise<string[]> {
  const indexes = await read('GET', '/gw*/_alias');
  const { metadata } = await read(
    'GET',
    '/_cluster/state/metadata?filter_path=metadata.stored_scripts.gw*.lang',
  );
  return [
    ...Object.keys(indexes).map((index) => `/${index}`),
    ...Object.keys(metadata?.stored_scripts ?? {}).map((id) => `/_scripts/${id}`),
  ];
}

async function keysInIndex(path: string) {
  await read('POST', `${path}/_refresh`);
  const hits = await allHits(
    '_id',
    async (query) => (await read('POST', `${path}/_search`, query)).hits.hits,
  );
  return hits.map((hit) => hit._source[KEY] ?? `the empty ${hit._id}`);
}

/** `earlier` has the `searchPaths` from before the campaign. */
export function storesOf(urls: string[], earlier: string[]) {
  const ownPaths = async () => (await searchPaths()).filter((path) => !earlier.includes(path));
  const ownKeyspaces = async (prefix: string) =>
    (await keyspaces()).filter((name) => name.startsWith(prefix));

  return {
    async inspect(expected: string[], prefix: string) {
      const stored = await ownKeyspaces(prefix);
      let paths = await ownPaths();
      const indexes: Aftermath['indexes'] = {};
      // Opening a graph whose keyspace is gone would make that again.
      for (const name of expected.filter((name) => stored.includes(name))) {
        const { uid, held } = await groovy(0, CONTENT, name);
        if (uid === null) continue;
        const path = `/${indexPrefix(uid)}_items`;
        indexes[name] = { graph: held, index: paths.includes(path) ? await keysInIndex(path) : [] };
        paths = paths.filter((one) => !one.includes(indexPrefix(uid)));
      }
      stored.push(...paths.map((path) => `${path}, in OpenSearch,`));

      const note = (names: string[], where: string) => {
        for (const name of names)
          if (name.startsWith(prefix) && !expected.includes(name))
            stored.push(`${name}, ${where},`);
      };
      const names = onConfigurations(`vertices*.value('graph.graphname')`);
      note(await groovy(0, names, prefix), 'in the management graph');
      for (const url of urls) note(await groovy(url, `${MANAGER}.graphNames`), `open on ${url}`);
      return { stored, indexes };
    },

    /** The campaign's graphs cannot outlive it, as their index addresses are its own. */
    async clear(prefix: string) {
      await groovy(0, onConfigurations('vertices*.remove(); tx.commit()'), prefix);
      const close = `${MANAGER}.graphNames.findAll { it.startsWith(input) }.each { ConfiguredGraphFactory.close(it) }; null`;
      await Promise.all(urls.map((url) => groovy(url, close, prefix)));
      for (const name of await ownKeyspaces(prefix)) await dropKeyspace(name);
      for (const path of await ownPaths()) await read('DELETE', path);
    },
  };
}

import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { indexPrefix } from '../../server/engines/janusgraph/graphs/lifecycle.ts';
import type { Cluster } from '../support/cluster.ts';
import {
  admins,
  discardGraph,
  freshGraph,
  keyspaces,
  query,
  startJanusCluster,
  stockCreate,
} from '../support/janus-cluster.ts';
import {
  engineEnv,
  groovy,
  openSearch,
  REREAD,
  serverFlags,
  servers,
} from '../support/janusgraph.ts';
import { runCli } from '../support/part.ts';

const { signal } = new AbortController();
const patient = { timeout: '4m' };
const made: string[] = [];
let cluster: Cluster;

function named(prefix: string) {
  const { name } = freshGraph(prefix);
  made.push(name);
  return name;
}
const create = (name: string, body: object = {}) =>
  cluster.api.createGraph({ params: cluster.graph(name), query: patient, body });
const drop = (name: string) =>
  cluster.api.dropGraph({ params: cluster.graph(name), query: patient });
const change = (name: string, schema: object) =>
  cluster.api.changeSchema({ params: cluster.graph(name), query: patient, body: { schema } });
const indexesLike = async (prefix: string) =>
  Object.keys((await openSearch('GET', `/${prefix}*/_alias`)).body).sort();
const refusal = (detail: RegExp) => ({
  problem: { code: 'engine-refused', detail: expect.stringMatching(detail) },
});
/** What each server, and Cassandra, still has under a name. */
async function traces(name: string) {
  const onServers = servers.map((_, on) =>
    groovy(
      on,
      `def manager = org.janusgraph.graphdb.management.JanusGraphManager.instance
       def remembered = ConfiguredGraphFactory.getConfiguration(input)?.get('storage.backend')
       ${REREAD}
       [remembered: remembered, configuration: ConfiguredGraphFactory.getConfiguration(input), graph: manager.getGraph(input),
        traversal: manager.getTraversalSource(input + '_traversal')].findAll { it.value != null }.keySet()`,
      name,
    ),
  );
  return [
    ...(await Promise.all(onServers)).flat(),
    ...(await keyspaces()).filter((one) => one === name),
  ];
}

beforeAll(async () => {
  cluster = await startJanusCluster();
});

afterAll(async () => {
  await cluster?.stop();
  for (const name of made) await discardGraph(name);
});

test('ten new graphs answer at once on every server and through the gateway, and leave nothing when dropped', async () => {
  const names = Array.from({ length: 10 }, () => named('fresh'));
  const urls = [...servers, cluster.gateways[0]].map(({ url }) => url);
  const queue = names.values();
  const lane = async () => {
    for (const name of queue) {
      await create(name);
      const counts = await Promise.all(urls.map((url) => query(url, name, 'g.V().count()')));
      expect(counts).toEqual([[0], [0], [0]]);
      await drop(name);
    }
  };
  await Promise.all([lane(), lane(), lane()]);
  for (const name of names) expect(await traces(name)).toEqual([]);
});

test('a schema, its mixed index and its config are made as asked, whatever their text', async () => {
  const name = named('text');
  const [label, key, edge] = ["it's $x", "'); System.exit(1); ('", '$(a) \\ b'];
  const secret = 'a,b\\c ${sys:user.home} "quoted"';
  const schema = {
    properties: { [key]: 'text', at: 'geoshape', tags: { type: 'text', cardinality: 'set' } },
    vertices: { [label]: { properties: [key, 'at'], key: [key] } },
    edges: { [edge]: { from: label, to: label }, any: { from: '*', to: '*' } },
    indexes: { "by 'tags'": { on: '*', kind: 'secondary', properties: ['tags'] } },
    search: {
      Places: {
        on: 'vertices',
        properties: [key, 'at'],
        mappings: { [key]: 'string', at: 'shape' },
      },
    },
  };
  const setting = 'index.search.elasticsearch.http.auth.basic.password';
  const graph = await create(name, { schema, config: { [setting]: secret } });
  expect((await cluster.api.getSchema({ params: cluster.graph(name) })).schema).toEqual(schema);
  expect(await indexesLike(indexPrefix(graph.uid))).toEqual([`${indexPrefix(graph.uid)}_places`]);
  expect(JSON.stringify(graph) + cluster.agents.map(({ output }) => output).join()).not.toContain(
    'quoted',
  );
  const settings = `def config = ConfiguredGraphFactory.open(input).configuration
    [config.configuration.get(org.janusgraph.diskstorage.es.ElasticSearchIndex.ES_HTTP_AUTH_PASSWORD, 'search'),
     config.hasLogTransactions()]`;
  expect(await groovy(1, settings, name)).toEqual([secret, true]);

  const value = '"${1 + 1}" \' $x';
  const add = 'g.addV(kind).property(field, text).count()';
  const bindings = { kind: label, field: key, text: value };
  await query(servers[0].url, name, add, bindings);
  await expect(query(servers[1].url, name, add, bindings)).rejects.toThrow(/uniqueness/);
  await expect
    .poll(() =>
      groovy(
        1,
        `ConfiguredGraphFactory.open(input).indexQuery('Places', '*').vertexTotals()`,
        name,
      ),
    )
    .toBe(1);

  // Other servers are never told that a label has gained a property.
  await change(name, { vertices: { [label]: { properties: ['tags'] } } });
  const members = `def system = ConfiguredGraphFactory.open(input.name).openManagement()
    try { system.getVertexLabel(input.label).mappedProperties()*.name() } finally { system.rollback() }`;
  for (const on of [0, 1])
    await expect.poll(() => groovy(on, members, { name, label })).toContain('tags');

  await drop(name);
  expect(await indexesLike(indexPrefix(graph.uid))).toEqual([]);
});

test('a graph that is being made cannot be opened, and a refused one is rolled back', async () => {
  const graph = { ...freshGraph('half'), name: named('half') };
  await admins[0].create(graph, {}, signal);
  expect(await groovy(1, 'ConfiguredGraphFactory.graphNames')).not.toContain(graph.name);
  await expect(groovy(1, 'ConfiguredGraphFactory.open(input); 1', graph.name)).rejects.toThrow(
    /storage.backend/,
  );

  // The next create of the name clears what the abandoned one left. Only JanusGraph knows that "label" is reserved.
  await expect(
    create(graph.name, { schema: { properties: { label: 'text' } } }),
  ).rejects.toMatchObject(refusal(/schema.properties.label/));
  await expect.poll(() => traces(graph.name)).toEqual([]);
});

test.each([
  [{ config: { 'storage.hostnam': 'x' } }, /config.storage.hostnam: Unknown/],
  [{ config: { 'index.search.index-name': 'x' } }, /made from the uid/],
  [{ config: { 'storage.backend': 'inmemory' } }, /only where storage.backend is cql/],
  [{ schema: { vertices: { v: { id: 'string' } } } }, /schema.vertices.v.id/],
])('a create with %j is refused by name', async (spec, reason) => {
  await expect(create(named('bad'), spec)).rejects.toMatchObject(refusal(reason));
});

test("a graph from the server's file is adopted, and can be neither dropped nor displaced", async () => {
  expect(await cluster.untilGraph('graph', 'READY')).toMatchObject({ origin: 'adopted' });
  await expect(drop('graph')).rejects.toMatchObject(refusal(/YAML file/));
  await cluster.untilGraph('graph', 'READY');
  await expect(create('g')).rejects.toMatchObject(refusal(/already binds the name g/));
  const { items } = await cluster.api.listGraphs({ params: cluster.params });
  expect(items.map(({ name }) => name)).not.toContain('ConfigurationManagementGraph');
});

describe('beside graphs that were made without Graphwarden', () => {
  // The index b_c of `left` and the index c of `right` are one index in OpenSearch.
  const left = named('left');
  const right = `${left}_b`;
  const keyspace = `${left}_data`;
  const people = (on = 0) => query(servers[on].url, right, "g.V().values('name').order()");

  beforeAll(async () => {
    made.push(right);
    // One at a time, or both may find their shared index absent and try to make it.
    await stockCreate(0, left, ['b_c', 'own']);
    await stockCreate(1, right, ['c'], { 'storage.cql.keyspace': keyspace });
    for (const name of [left, right]) await cluster.untilGraph(name, 'READY');
    await query(
      servers[1].url,
      right,
      "g.addV().property('name', 'ada').property('city', 'old london').count()",
    );
  });

  test('a create whose keyspace holds another graph fails, and deletes nothing', async () => {
    await expect(create(keyspace)).rejects.toMatchObject(refusal(/exists already, and was left/));
    await expect(cluster.api.getGraph({ params: cluster.graph(keyspace) })).rejects.toMatchObject({
      problem: { code: 'not-found' },
    });
    expect(await people()).toEqual(['ada']);
  });

  test('nor does one whose keyspace was taken after it had been seen absent', async () => {
    const graph = { ...freshGraph('late'), name: named('late') };
    await groovy(
      0,
      `def settings = ConfiguredGraphFactory.getConfiguration(input.other).collectEntries { [(it.key): it.value.toString()] }
       def record = groovy.json.JsonOutput.toJson([uid: input.uid, stage: 'claimed', settings: settings])
       org.janusgraph.graphdb.management.ConfigurationManagementGraph.instance.@graph
         .addVertex('graph.graphname', input.name, 'graphwarden.record', record)
       null`,
      { ...graph, other: right },
    );
    await expect(admins[0].create(graph, {}, signal)).rejects.toThrow(/Another graph has taken/);
    await admins[1].drop(graph, signal);
    expect(await traces(graph.name)).toEqual([]);
    expect(await people()).toEqual(['ada']);
  });

  test('doctor says that their log is off', async () => {
    const { stdout } = await runCli(
      ['doctor', '--engine', 'janusgraph', ...serverFlags, '--json'],
      engineEnv,
    );
    const about = JSON.parse(stdout).findings.filter(({ graph }) => graph?.name === right);
    expect(about).toMatchObject([
      { kind: 'indexUnprotected', servers: servers.map(({ url }) => new URL(url).host) },
    ]);
  });

  test('indexes that are added to a graph with data end ENABLED, and hold that data', async () => {
    const search = (on: string) => ({ on: 'vertices', properties: [on] });
    await expect(change(left, { search: { b_C: search('name') } })).rejects.toMatchObject(
      refusal(/same index as "b_c"/),
    );
    // JanusGraph made the key by itself, at the first write that used it.
    await expect
      .poll(async () => (await cluster.api.getSchema({ params: cluster.graph(right) })).schema)
      .toMatchObject({ properties: { city: 'text' } });
    await change(right, {
      search: { cities: search('city') },
      indexes: { byCity: { on: '*', kind: 'secondary', properties: ['city'] } },
    });
    const { schema } = await cluster.api.getSchema({ params: cluster.graph(right) });
    expect(schema).toMatchObject({ search: { cities: search('city') }, indexes: { byCity: {} } });
    for (const on of [0, 1]) {
      const found = `def graph = ConfiguredGraphFactory.open(input)
        [graph.indexQuery('cities', 'v.city:london').vertexTotals(), graph.traversal().V().has('city', 'old london').count().next()]`;
      await expect.poll(() => groovy(on, found, right)).toEqual([1, 1]);
    }
    await expect(change(left, { search: { b_cities: search('name') } })).rejects.toMatchObject(
      refusal(new RegExp(`as those of the graph ${right} do`)),
    );
  });

  test('a drop leaves the index that another graph has too', async () => {
    await drop(left);
    expect(await traces(left)).toEqual([]);
    expect(await indexesLike(left)).toEqual([`${right}_c`, `${right}_cities`]);
    expect(
      await query(servers[0].url, right, "g.V().has('name', textContains('ada')).count()"),
    ).toEqual([1]);
    await openSearch('DELETE', `/${right}_c/_alias/${left}`);
  });
});

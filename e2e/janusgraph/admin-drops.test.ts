// Drops that overlap other work on the same keyspace. An index that does not answer decides where each waits.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { indexPrefix } from '../../server/engines/janusgraph/graphs/lifecycle.ts';
import { pass, startHttpProxy } from '../support/http-proxy.ts';
import type { HttpProxy } from '../support/http-proxy.ts';
import {
  admins,
  discardGraph,
  dropKeyspace,
  freshGraph,
  keyspaces,
  query,
  stockCreate,
} from '../support/janus-cluster.ts';
import { groovy, openSearch, openSearchUrl, REREAD, servers } from '../support/janusgraph.ts';
import { until } from '../support/until.ts';

const { signal } = new AbortController();
let toSearch: HttpProxy;

const create = (graph) =>
  admins[0].create(graph, { 'index.search.hostname': new URL(toSearch.url).host }, signal);
const recordOf = (name: string) =>
  groovy(1, `ConfiguredGraphFactory.getConfiguration(input)?.get('graphwarden.record')`, name);

/** A graph with one vertex, whose drop has withdrawn it and then failed at its index. */
async function stallDrop() {
  const graph = freshGraph('stalled');
  await create(graph);
  await admins[0].bind(graph, signal);
  await query(servers[0].url, graph.name, 'g.addV().count()');
  toSearch.rule = () => ({ status: 500, body: '{}' });
  await expect(admins[0].drop(graph, signal)).rejects.toMatchObject({ failure: 'unavailable' });
  toSearch.rule = pass;
  expect(await recordOf(graph.name)).toContain(graph.uid);
  return graph;
}

beforeAll(async () => {
  toSearch = await startHttpProxy(openSearchUrl);
});

afterAll(() => toSearch?.stop());

test('a drop that stalled leaves a keyspace on which another graph has been configured', async () => {
  const graph = await stallDrop();
  const heir = `${graph.name}_heir`;
  onTestFinished(() => discardGraph(heir));
  await stockCreate(0, heir, [], { 'storage.cql.keyspace': graph.name });

  await admins[1].drop(graph, signal);
  expect(await recordOf(graph.name)).toBeNull();
  expect(await query(servers[0].url, heir, 'g.V().count()')).toEqual([1]);
});

test('nor does it take one that an unknown program has made in place of its own', async () => {
  const graph = await stallDrop();
  onTestFinished(() => dropKeyspace(graph.name));
  await dropKeyspace(graph.name);
  await groovy(
    0,
    `JanusGraphFactory.build().set('storage.backend', 'cql').set('storage.hostname', '127.0.0.1')
       .set('storage.cql.local-datacenter', 'datacenter1').set('storage.cql.metadata-schema-enabled', false)
       .set('storage.cql.keyspace', input).open().close()
     null`,
    graph.name,
  );

  await admins[1].drop(graph, signal);
  expect(await recordOf(graph.name)).toBeNull();
  expect(await keyspaces()).toContain(graph.name);
});

test('a rollback leaves neither the scripts of an open that failed, nor the twin of a claim that was made twice', async () => {
  const graph = freshGraph('twice');
  await create(graph);
  const records = `org.janusgraph.graphdb.management.ConfigurationManagementGraph.instance.@graph.newTransaction().with { tx ->
    def found = tx.traversal().V().has('graphwarden.record').toList().findAll { it.value('graph.graphname') == input }
    BODY
  }`;
  const twin = `def record = found[0].value('graphwarden.record').replace('"opened"', '"claimed"')
    def again = tx.graph.buildTransaction().enableBatchLoading().start()
    again.addVertex(T.label, 'Configuration', 'graph.graphname', input, 'graphwarden.record', record)
    again.commit()
    tx.rollback()`;
  const count = () =>
    groovy(0, `${REREAD}; ${records.replace('BODY', 'tx.rollback(); found.size()')}`, graph.name);
  const script = async () =>
    (await openSearch('GET', `/_scripts/${indexPrefix(graph.uid)}-add`)).status;
  await groovy(0, records.replace('BODY', twin), graph.name);
  expect([await count(), await script()]).toEqual([2, 200]);
  await admins[0].drop(graph, signal);
  expect([await count(), await script()]).toEqual([0, 404]);
});

test('a graph that two stock creates have configured at once is listed once, and is gone after its drop', async () => {
  const graph = { ...freshGraph('twins'), origin: 'adopted' as const };
  const { name } = graph;
  const addTwin = () =>
    groovy(
      0,
      `${REREAD}
       def tx = org.janusgraph.graphdb.management.ConfigurationManagementGraph.instance.@graph.buildTransaction().enableBatchLoading().start()
       def twin = tx.addVertex(T.label, 'Configuration')
       ConfiguredGraphFactory.getConfiguration(input).each { twin.property(it.key, it.value) }
       tx.commit()`,
      name,
    );
  const stored = () =>
    groovy(
      0,
      `${REREAD}; ConfiguredGraphFactory.configurations*.get('graph.graphname').count(input)`,
      name,
    );
  const listed = async () =>
    (await admins[1].list(signal)).graphs.filter((one) => one.name === name).length;
  await stockCreate(0, name);
  await addTwin();
  expect([await stored(), await listed()]).toEqual([2, 1]);

  // The engine's own removal leaves one that its name no longer finds.
  await groovy(0, 'ConfiguredGraphFactory.removeConfiguration(input)', name);
  expect([await stored(), await listed()]).toEqual([1, 0]);

  await stockCreate(0, name);
  await admins[0].drop(graph, signal);
  expect([await stored(), await listed()]).toEqual([0, 0]);
});

test('a rollback waits for a create that still runs on another server, and leaves nothing', async () => {
  const graph = freshGraph('overtaken');
  const held: (() => void)[] = [];
  toSearch.rule = (request) =>
    new Promise<void>((go) => held.push(go)).then(() => request.forward());
  const creating = create(graph);
  await until('the create waits for its index', () => held.length, 120_000);

  const dropping = admins[1].drop(graph, signal);
  const waiting = `Thread.allStackTraces.values().any { frames ->
    frames.any { it.methodName == 'sleep' } && frames.any { it.className ==~ /Script\\d+.*/ } }`;
  await until('the rollback waits on that server', () => groovy(0, waiting));
  expect(await keyspaces()).toContain(graph.name);
  toSearch.rule = pass;
  for (const go of held) go();

  await Promise.all([creating, dropping]);
  const stored = `${REREAD}; ConfiguredGraphFactory.getConfiguration(input)`;
  expect(await groovy(0, stored, graph.name)).toBeNull();
  expect(await keyspaces()).not.toContain(graph.name);
});

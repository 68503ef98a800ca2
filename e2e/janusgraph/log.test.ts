// What is read from the log is held against what JanusGraph itself sent to the index.
import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { STORAGE } from '../../scripts/engines/janusgraph-config.mjs';
import { janusgraphFollow } from '../../server/engines/janusgraph/log/follow.ts';
import { Server } from '../../server/engines/janusgraph/client/server.ts';
import { pass, startHttpProxy } from '../support/http-proxy.ts';
import type { HttpProxy } from '../support/http-proxy.ts';
import { credentials, groovy, openSearchUrl, servers } from '../support/janusgraph.ts';

const graph = `log_${randomBytes(3).toString('hex')}`;
const STORES = ['all', 'people', 'links', 'likes', 'metas'];
const indexes = STORES.map((store) => ({ definition: { engine: { graph, store } } })) as any;
const ending = new AbortController();
const { signal } = ending;
const server = new Server({ url: servers[0].url, credentials });
const followOn = (version: string) =>
  janusgraphFollow(
    {
      all: async () => [{ id: 'one', version, server }] as any,
      run: (_, ...call) => server.run(...call),
    },
    signal,
  );
const follow = followOn('1.1.0');
let proxy: HttpProxy;

beforeAll(async () => {
  proxy = await startHttpProxy(openSearchUrl);
  const config = {
    ...{ 'graph.graphname': graph, ...STORAGE, 'tx.log-tx': true },
    ...{ 'graph.set-vertex-id': true, 'graph.allow-custom-vid-types': true },
    ...{ 'index.search.backend': 'elasticsearch', 'index.search.index-name': graph },
    'index.search.hostname': new URL(proxy.url).host,
  };
  // It is opened outside the server's factory, so that no other server opens it and the drop waits for none.
  await groovy(
    0,
    `def graph = JanusGraphFactory.open(new org.apache.commons.configuration2.MapConfiguration(input))
     def m = graph.openManagement()
     def name = m.makePropertyKey('name').dataType(String).make()
     def note = m.makePropertyKey('note').dataType(String).make()
     m.makePropertyKey('plain').dataType(String).make()
     m.makeVertexLabel('thing').make()
     m.makeEdgeLabel('knows').make()
     def likes = m.makeEdgeLabel('likes').make()
     m.setConsistency(likes, org.janusgraph.core.schema.ConsistencyModifier.FORK)
     m.buildIndex('all', Vertex).addKey(name).buildMixedIndex('search')
     m.buildIndex('people', Vertex).addKey(name).indexOnly(m.makeVertexLabel('person').make()).buildMixedIndex('search')
     m.buildIndex('links', Edge).addKey(note).buildMixedIndex('search')
     m.buildIndex('likes', Edge).addKey(note).indexOnly(likes).buildMixedIndex('search')
     m.buildIndex('metas', org.janusgraph.core.JanusGraphVertexProperty).addKey(note).buildMixedIndex('search')
     m.commit()`,
    config,
  );
  await follow.terms(indexes, Date.now(), signal);
});

afterAll(async () => {
  proxy.rule = pass;
  await groovy(
    0,
    `JanusGraphFactory.drop(org.janusgraph.graphdb.management.JanusGraphManager.instance.removeGraph(input))`,
    graph,
  );
  ending.abort();
  server.close();
  await proxy.stop();
});

/** Commits `body` with the index answering `status`, and gives what the index was sent and what the log says. */
async function commit(body: string, status = 200) {
  const sent = STORES.map(() => new Set<string>());
  proxy.rule = (request) => {
    for (const line of request.body.split('\n').filter(Boolean)) {
      const [action] = Object.values<any>(JSON.parse(line));
      if (action?._id) sent[STORES.indexOf(action._index.slice(graph.length + 1))].add(action._id);
    }
    return { status, body: '{"took":0,"errors":false,"items":[]}' };
  };
  const from = Date.now();
  await groovy(
    0,
    `def graph = org.janusgraph.graphdb.management.JanusGraphManager.instance.getGraph(input)
     def v = { graph.vertices(it).next() }
     ${body}
     graph.tx().commit()`,
    graph,
  );
  const to = Date.now() + 1;

  const transactions = [];
  const pages = { transactions: 0, touched: 0 };
  for (let until = from; until < to; pages.transactions++) {
    const page = await follow.transactions(indexes, { from: until, to }, signal);
    transactions.push(...page.transactions);
    ({ until } = page);
  }
  const times = [...new Set(transactions.map(({ at }) => at))].sort((a, b) => a - b);
  const logged = STORES.map(() => new Set<string>());
  for (let place: any = { at: times[0], skip: 0 }; place; pages.touched++) {
    const page = await follow.touched(indexes, times, place, signal);
    page.elements.forEach((ids, index) => ids.forEach((id) => logged[index].add(id)));
    place = page.next;
  }
  const sorted = (sets: Set<string>[]) => sets.map((ids) => [...ids].sort());
  expect(sorted(logged)).toEqual(sorted(sent));
  return { transactions, pages, counts: logged.map(({ size }) => size) };
}

it.each([
  [
    'added vertices, with string and numeric ids',
    `graph.addVertex(T.id, 'a', T.label, 'person', 'name', 'a')
     graph.addVertex(T.id, 'it\\'s $b', T.label, 'person', 'name', 'b')
     graph.addVertex(T.id, 'c', T.label, 'thing', 'name', 'c')
     graph.addVertex(T.id, graph.getIDManager().toVertexId(7), 'name', 'unlabelled')`,
    [4, 2, 0, 0, 0],
  ],
  ['a changed property', `v('a').property('name', 'new')`, [1, 1, 0, 0, 0]],
  ['a key that no index has', `v('a').property('plain', 'x')`, [0, 0, 0, 0, 0]],
  [
    'added edges',
    `['knows', 'likes'].each { v('a').addEdge(it, v('c'), 'note', 'x'); v('c').addEdge(it, v('a'), 'plain', 'x') }`,
    [0, 0, 2, 1, 0],
  ],
  [
    'a changed edge',
    `v('a').edges(Direction.OUT, 'knows').next().property('note', 'y')`,
    [0, 0, 1, 0, 0],
  ],
  [
    'a changed edge that forks',
    `v('a').edges(Direction.OUT, 'likes').next().property('note', 'y')`,
    [0, 0, 2, 2, 0],
  ],
  ['a property with properties', `v('c').property('plain', 'x', 'note', 'meta')`, [0, 0, 0, 0, 1]],
  ['a removed property', `v('a').property('name').remove()`, [1, 1, 0, 0, 0]],
  ['a removed vertex, with its edges and properties', `v('c').remove()`, [1, 0, 2, 1, 1]],
  [
    'an edge of a label that the commit makes',
    `v('a').addEdge('made', v('a'), 'note', 'x')`,
    [0, 0, 1, 0, 0],
  ],
])('names the documents of %s', async (_, body, counts) => {
  const read = await commit(body);
  expect(read.counts).toEqual(counts);
  expect(read.transactions).toEqual([{ at: expect.any(Number), settledAt: expect.any(Number) }]);
});

it('leaves a commit unsettled when its index write failed', async () => {
  const { transactions } = await commit(`v('a').property('name', 'refused')`, 429);
  expect(transactions).toEqual([{ at: expect.any(Number), settledAt: null }]);
});

it('pages through one huge transaction', async () => {
  const { counts, pages } = await commit(
    `def hub = graph.addVertex(T.id, 'hub')
     6000.times { hub.addEdge('knows', hub, 'note', 'x') }`,
  );
  expect(counts[2]).toBe(6000);
  expect(pages.touched).toBeGreaterThan(1);
});

it('pages through many transactions', async () => {
  const { transactions, counts, pages } = await commit(
    `(0..<2200).parallelStream().forEach { n ->
       def tx = graph.newTransaction()
       tx.addVertex(T.id, 'many' + n, n % 100 ? 'plain' : 'name', 'x')
       tx.commit()
     }`,
  );
  expect([transactions.length, counts[0]]).toEqual([2200, 22]);
  expect(Math.min(pages.transactions, pages.touched)).toBeGreaterThan(1);
});

it("gives the graph's terms, and reads nothing on an untested version or by a wrong clock", async () => {
  expect(await follow.terms(indexes, Date.now(), signal)).toEqual({
    ...{ gap: null, readable: true, commitMs: 220_000, keptMs: 7 * 86_400_000 },
    servers: { one: expect.any(Number) },
  });
  expect((await follow.terms(indexes, Date.now() + 60_000, signal)).gap?.reason).toBe('clockSkew');
  expect(await followOn('9.0.0').terms(indexes, Date.now(), signal)).toMatchObject({
    readable: false,
    gap: { reason: 'untestedVersion', message: expect.stringContaining('9.0.0') },
  });
});

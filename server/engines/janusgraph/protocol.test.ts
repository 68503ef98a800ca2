import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonReply } from '../json-reply.ts';
import type { Listed, Route } from '../protocol.ts';
import { janusgraphProtocol as protocol } from './protocol.ts';

const seeded = { seed: Number(process.env.SEED ?? 1) };
const TABLE = ['graph', 'graph2', 'people', 'odd_traversal'];
const listed: Listed = ({ space, name }) => space === 'DEFAULT' && TABLE.includes(name);

function post(gremlin: string, rest: object = {}) {
  const body = Buffer.from(JSON.stringify({ gremlin, ...rest }));
  return protocol.classify({ method: 'POST', target: '/', headers: {}, body }, listed) as Route;
}
const names = ({ graphs, unlisted = [] }: Route) =>
  [...graphs.map(({ name }) => name), ...unlisted.map(({ name }) => `${name}?`)].join(' ');

test.each([
  ['people', 'people'],
  ['people_traversal', 'people'],
  ['g', 'graph'],
  ['g2', 'graph2'],
  ['odd_traversal', 'odd_traversal'],
  ['odd_traversal_traversal', 'odd_traversal'],
  ['fresh_traversal', 'fresh?'],
  ['gmodern', 'gmodern?'],
  ['no name/at all', ''],
])('the alias of %s is for "%s", in a body or a query string', (target, graphs) => {
  expect(names(post('g.V()', { aliases: { g: target } }))).toBe(graphs);
  const query = new URLSearchParams({ gremlin: 'g.V()', 'aliases.g': target });
  const request = { method: 'GET', target: `/gremlin?${query}`, headers: {} };
  expect(names(protocol.classify(request, listed) as Route)).toBe(graphs);
});

test.each([
  ['g.V().count()', 'graph'],
  ['people_traversal.V()', 'people'],
  ['people.traversal().V(); graph2 .tx().commit()', 'people graph2'],
  ['ManagementSystem.awaitGraphIndexStatus(graph, "i"); people_traversal.V()', 'people'],
  ['fresh_traversal.V()', 'fresh?'],
  ['g = ConfiguredGraphFactory.open("people").traversal(); g.V()', 'people'],
  ['ConfiguredGraphFactory.create("people")', ''],
  ['people.size() + x.people_traversal + [people_traversal: 1]', ''],
  ['def people = []; people.vertices()', ''],
  ['[1].each { g -> g.V() }', ''],
  [`'people_traversal' + "it\\"s g.V()" /* graph.tx() */ // people_traversal`, ''],
])('with no alias, %s is for "%s"', (script, graphs) => {
  expect(names(post(script))).toBe(graphs);
});

test("a binding hides the server's name, and a driver's unused default alias names nothing", () => {
  expect(names(post('g.size()', { bindings: { g: [] } }))).toBe('');
  expect(names(post('people_traversal.V()', { aliases: { g: 'g' } }))).toBe('people');
});

test('no text in a string changes where a script goes', () => {
  const pieces = ['people_traversal', 'graph.tx()', "'", '"', '\\', '/*', '//', '\n', "'''"];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces)), (text) => {
      const literal = `'${text.join('').replace(/[\\']/g, '\\$&')} '`;
      expect(names(post(`g2.V().has(${literal}); fresh_traversal`))).toBe('graph2 fresh?');
    }),
    seeded,
  );
});

test.each([
  ['m = people.openManagement(); m.makePropertyKey("a").make(); m.commit()', 'schema'],
  ['m = people.openManagement(); m.printSchema()', 'script'],
  ['m = people.openManagement(); m.addIndexKey(i, k); m.updateIndex(i, a); m.commit()', 'schema'],
  ['people.openManagement().updateIndex(i, SchemaAction.REINDEX).get()', 'schema'],
  ['m = people.openManagement(); m.makeEdgeLabel("a").make(); m.commit(); g.V()', 'script'],
  ['people_traversal.inject(".openManagement().makeEdgeLabel().commit()")', 'script'],
])('%s is of the kind %s', (script, kind) => {
  expect(post(script).kind).toBe(kind);
});

test("a session's schema change is that of the graph which its variables came from, and is made at the commit", () => {
  const memory = { variables: new Map(), defining: new Set<string>() };
  const changed = (script: string) =>
    protocol.socket!.aim(
      { script, aliases: new Map([['g', 'g']]), bindings: new Map() },
      listed,
      memory,
    ).changes?.name;
  expect(
    [
      "graph = ConfiguredGraphFactory.open('people')",
      'm = graph.openManagement()',
      "key = m.makePropertyKey('a').make()",
      'm.commit()',
      'graph.tx().commit()',
    ].map(changed),
  ).toEqual([undefined, undefined, undefined, 'people', undefined]);
});

test.each([
  ["ConfiguredGraphFactory.create('fresh')", "create fresh: ConfiguredGraphFactory.open('fresh')"],
  [
    'def x = ConfiguredGraphFactory.create(name); 1',
    'create bound: def x = ConfiguredGraphFactory.open(name); 1',
  ],
  [
    "ConfiguredGraphFactory.drop('people'); null",
    "drop people: ConfiguredGraphFactory.getConfiguration('people'); null",
  ],
  ["ConfiguredGraphFactory.create('people')", 'script'],
  ["if (x) ConfiguredGraphFactory.create('fresh')", 'script'],
  ["'ConfiguredGraphFactory.drop(name)'", 'script'],
  ['names.each { ConfiguredGraphFactory.drop(it) }', 'refused'],
  ["ConfiguredGraphFactory.drop('a' + name)", 'refused'],
])('%s comes to %s', (script, outcome) => {
  const { kind, delegates: one } = post(script, { bindings: { name: 'bound' } });
  expect(one ? `${one.kind} ${one.graph.name}: ${one.then}` : kind).toBe(outcome);
});

test('a missing graph is refused by the alias that named it, as the engine does', () => {
  const route = post('t.V()', { aliases: { t: 'people_traversal' } });
  const reply = protocol.missing(route, route.graphs[0]);
  expect(JSON.parse(String(reply.body)).message).toMatch(
    /^Could not rebind \[t\] to \[people_traversal\] as/,
  );
  expect(route.translation!.unbound(reply)).toBe(true);
  expect(route.translation!.unbound(jsonReply(500, JSON.parse(String(reply.body))))).toBe(false);
});

test('any request is classified', () => {
  const types = fc.constantFrom('application/json', 'application/vnd.graphbinary-v1.0', '');
  const bodies = fc.oneof(fc.json(), fc.string({ unit: 'binary' }));
  fc.assert(
    fc.property(fc.string(), types, bodies, (target, type, body) => {
      const headers = { 'content-type': type };
      const request = { method: 'POST', target: `/${target}`, headers, body: Buffer.from(body) };
      expect(['script', 'refused']).toContain(protocol.classify(request, listed).kind);
    }),
    seeded,
  );
});

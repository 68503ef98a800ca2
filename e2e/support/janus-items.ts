import { expect } from 'vitest';
import type { Cluster } from './cluster.ts';
import { http } from './http.ts';
import { credentials, groovy } from './janusgraph.ts';

export const ITEMS = {
  properties: { n: 'int', colour: 'text', note: 'text' },
  vertices: { item: {} },
  edges: { next: { from: '*', to: '*' } },
} as const;
export const BY_COLOUR = { on: '*', kind: 'secondary', properties: ['colour'] } as const;

/** A JanusGraph graph of numbered items in a hundred colours. */
export function itemsOf(cluster: Cluster, name: string) {
  const on = (server: number, body: string, input: object = {}) =>
    groovy(
      server,
      `def graph = ConfiguredGraphFactory.open(input.name); def g = graph.traversal()\n${body}`,
      { ...input, name },
    );
  const ids: number[] = [];
  const headers = {
    authorization: `Basic ${btoa(`${credentials.username}:${credentials.password}`)}`,
  };

  return {
    on,
    managing: (server: number, body: string) =>
      on(
        server,
        `def m = graph.openManagement(); try { ${body} } finally { if (m.isOpen()) m.rollback() }`,
      ),
    async load(count: number, { edges = false } = {}) {
      for (let first = 0; first < count; first += 5000) {
        const some = await on(
          0,
          `def tx = graph.buildTransaction().enableBatchLoading().start()
           def made = (input.first..<input.last).collect { tx.addVertex(T.label, 'item', 'n', it, 'colour', 'c' + it % 100, 'note', 'word' + it % 7) }
           if (input.edges) made.drop(1).eachWithIndex { vertex, n -> made[0].addEdge('next', vertex, 'n', n) }
           tx.commit()
           made.take(100)*.id()`,
          { first, last: Math.min(count, first + 5000), edges },
        );
        ids.push(...some);
      }
      return ids;
    },
    /** Through the gateway: it adds an item, or gives one another colour. */
    async write(n: number) {
      const gremlin =
        n % 2
          ? "g.V(vertex as long).property('colour', colour).iterate()"
          : "g.addV('item').property('colour', colour).iterate()";
      // The two writers never meet at one vertex, where JanusGraph would keep both entries.
      const bindings = { vertex: ids[(n >> 1) % ids.length], colour: `c${(n * 37) % 100}` };
      const body = { gremlin, bindings, aliases: { g: `${name}_traversal` } };
      return (await http('POST', cluster.gateways[0].url, body, headers)).status === 200;
    },
    async expectIndexEqualsScan(server: number) {
      expect(await on(server, "g.V().has('colour', 'c1').profile().next().toString()")).toContain(
        'byColour',
      );
      const digest = 'collectEntries { colour, found -> [(colour): [found.size(), found.sum()]] }';
      const indexed = await on(
        server,
        `(0..99).collectEntries { [('c' + it): g.V().has('colour', 'c' + it).id().toList()] }.findAll { it.value }.${digest}`,
      );
      const scanned = await on(
        server,
        `def groups = [:].withDefault { [] }
         def tx = graph.buildTransaction().readOnly().vertexCacheSize(1000).start()
         try {
           tx.traversal().V().id().toList().collate(2000).each { some ->
             def part = graph.buildTransaction().readOnly().start()
             def vertices = part.getVertices(some as Object[]).toList()
             part.multiQuery(vertices).keys('colour').properties().each { vertex, values -> values.each { groups[it.value()] << vertex.id() } }
             part.rollback()
           }
         } finally { tx.rollback() }
         groups.${digest}`,
      );
      expect(indexed).toEqual(scanned);
      return Object.values<number[]>(scanned).reduce((sum, [size]) => sum + size, 0);
    },
  };
}

import { expect } from 'vitest';
import type { Cluster } from './cluster.ts';
import { asAdmin, onEachServer } from './hugegraph.ts';
import { graphClient } from './native.ts';

export const ITEMS = {
  properties: { n: 'int', colour: 'text', note: 'text' },
  vertices: { item: { properties: ['n', 'colour', 'note'], id: 'number' } },
} as const;
export const BY_COLOUR = { on: 'item', kind: 'secondary', properties: ['colour'] } as const;

/** A HugeGraph graph of numbered items in a hundred colours. */
export function itemsOf(cluster: Cluster, name: string, count: number) {
  const gateway = graphClient(cluster.gateways[0].url, name, asAdmin());
  const servers = onEachServer(name);
  const item = (id: number, colour: number) => ({
    id,
    label: 'item',
    properties: { n: id, colour: `c${colour % 100}`, note: `word${id % 7}` },
  });
  async function run(server: number, script: string) {
    const { body } = await servers[server].gremlin(script);
    if (!body.result) throw new Error(body.message);
    return body.result.data;
  }

  return {
    run,
    gateway,
    async load() {
      for (let first = 1; first <= count; first += 500) {
        const batch = Array.from({ length: Math.min(500, count + 1 - first) }, (_, n) =>
          item(first + n, first + n),
        );
        await servers[0].ok('POST', '/graph/vertices/batch', batch);
      }
    },
    /** Through the gateway: it adds an item, or gives one another colour. */
    async write(n: number) {
      const { status } = await (n % 2
        ? gateway.put(`/graph/vertices/${1 + ((n * 7919) % count)}?action=append`, {
            label: 'item',
            properties: { colour: `c${(n * 37) % 100}` },
          })
        : gateway.post('/graph/vertices', item(count + 1 + n, n)));
      return status < 300;
    },
    async expectIndexEqualsScan(server: number) {
      const [scanned] = await run(
        server,
        `def sums = [:].withDefault { [0, 0L] }
         g.V().each { def sum = sums[it.value('colour')]; sum[0]++; sum[1] += it.id().asLong() }
         [sums]`,
      );
      const indexed: Record<string, unknown> = {};
      for (const colour of Object.keys(scanned))
        indexed[colour] = await run(
          server,
          `def ids = g.V().has('item', 'colour', '${colour}').id().toList()*.asLong(); [ids.size(), ids.sum()]`,
        );
      expect(indexed).toEqual(scanned);
      return Object.values<number[]>(scanned).reduce((sum, [size]) => sum + size, 0);
    },
  };
}

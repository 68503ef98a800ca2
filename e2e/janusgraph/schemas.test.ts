// export, plan and apply, with the makers' example graphs.
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Cluster } from '../support/cluster.ts';
import { freshGraph, startJanusCluster } from '../support/janus-cluster.ts';
import { groovy } from '../support/janusgraph.ts';
import { exampleSchema, schemaTools } from '../support/schema-files.ts';
import type { SchemaTools } from '../support/schema-files.ts';

let cluster: Cluster;
let tools: SchemaTools;

const drop = (name: string) =>
  cluster.api.dropGraph({ params: cluster.graph(name), query: { timeout: '4m' } });

/** `look` gets the copy, which was made from the export. */
async function roundTrip(file: string, look: (schema: any, copy: string) => unknown) {
  const [first, second] = ['first', 'second'].map((name) => freshGraph(name).name);
  try {
    await look(await tools.roundTrip(exampleSchema(file), first, second), second);
  } finally {
    await Promise.allSettled([drop(first), drop(second)]);
  }
}
const managing = (name: string, body: string) =>
  groovy(
    1,
    `def m = ConfiguredGraphFactory.open(input).openManagement(); try { ${body} } finally { m.rollback() }`,
    name,
  );

beforeAll(async () => {
  cluster = await startJanusCluster({ gateways: 0 });
  tools = schemaTools(cluster);
});
afterAll(() => cluster?.stop());

test('the Graph of the Gods goes through export and apply unchanged', () =>
  roundTrip('gods.yaml', (schema) =>
    expect(schema.indexes['battled/battlesByTime']).toEqual({
      on: 'battled',
      kind: 'local',
      properties: ['time'],
      order: 'desc',
    }),
  ));

test('so does air-routes', () =>
  roundTrip('air-routes.yaml', (schema) => expect(schema.edges.contains.links).toHaveLength(2)));

test("so does a schema in JanusGraph's own format", () =>
  roundTrip('janusgraph-format.json', (schema) =>
    expect(schema).toMatchObject({
      properties: { cover: { type: 'blob', ttl: '1d' } },
      indexes: { byTitle: { kind: 'unique', consistency: 'default' } },
      search: { books: { mappings: { title: 'textstring' } } },
    }),
  ));

test('every detail reaches the engine, and what can change does', () =>
  roundTrip('janusgraph-details.yaml', async (schema, name) => {
    const DETAILS = `[m.getTTL(m.getPropertyKey('token')).toHours(), m.getVertexLabel('visit').isStatic(), m.getVertexLabel('tag').isPartitioned(),
      m.getEdgeLabel('made').multiplicity().name(), m.getConsistency(m.getEdgeLabel('likes')).name(), m.getPropertyKey('scores').dataType().simpleName]`;
    expect(await managing(name, DETAILS)).toEqual([36, true, true, 'ONE2MANY', 'FORK', 'int[]']);

    schema.properties.token.ttl = '2h';
    schema.edges.made = {
      ...schema.edges.made,
      links: ['user', 'tag'].map((from) => ({ from, to: 'visit' })),
    };
    delete schema.edges.likes.consistency;
    const changed = tools.fileOf({ graphs: [{ name, schema }] });
    expect(await tools.cli('plan', '-f', changed)).toMatchObject({
      code: 8,
      stdout: expect.stringContaining('ttl goes from 36h to 2h'),
    });
    await tools.ok('apply', '-f', changed);
    expect(await managing(name, DETAILS)).toEqual([2, true, true, 'ONE2MANY', 'DEFAULT', 'int[]']);
    await tools.ok('plan', '-f', changed, '--prune');

    schema.properties.bio = 'int';
    schema.properties.fresh = 'int';
    delete schema.search;
    const refused = await tools.cli('apply', '-f', tools.fileOf({ graphs: [{ name, schema }] }));
    expect(refused).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('properties.bio.type: goes from text to int'),
    });
    expect(await managing(name, "m.containsPropertyKey('fresh')")).toBe(false);
  }));

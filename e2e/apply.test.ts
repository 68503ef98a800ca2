import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { graphClient } from './support/native.ts';
import { largeSchema, schemaTools } from './support/schema-files.ts';
import type { SchemaTools } from './support/schema-files.ts';
import { scratchFolder } from './support/scratch.ts';

const shop = (name: string) => `graphs:
  - name: ${name}
    schema:
      properties:
        name: text
      vertices:
        person: {properties: [name], key: [name]}
      search:
        people: {on: vertices, properties: [name]}
`;
let cluster: Cluster;
let tools: SchemaTools;

beforeAll(async () => {
  cluster = await startCluster({ servers: 2 });
  tools = schemaTools(cluster);
});
afterAll(() => cluster?.stop());

test('a folder is planned and applied, twice at once, and the export of the cluster changes nothing', async () => {
  const folder = join(scratchFolder(), 'graphs');
  mkdirSync(folder);
  for (const name of ['one', 'two']) writeFileSync(join(folder, `${name}.yaml`), shop(name));
  writeFileSync(join(folder, 'README.md'), 'Not a graph.');
  expect(await tools.cli('plan', '-f', folder)).toMatchObject({
    code: 8,
    stdout: expect.stringContaining('DEFAULT/two is to be created'),
  });
  await Promise.all([0, 1].map(() => tools.ok('apply', '-f', folder)));
  const exported = await tools.ok('export');
  expect(exported).toContain('        person: {properties: [name], key: [name]}\n');
  expect(await tools.ok('apply', '-f', tools.fileOf(exported), '--prune')).toBe(
    '2 graphs are as declared.\n',
  );
});

test('what cannot be done is refused at its line, and no graph of the file changes', async () => {
  await tools.ok('apply', '-f', tools.fileOf(shop('fixed')));
  const file = tools.fileOf(
    shop('never') + shop('fixed').replace('graphs:\n', '').replace('name: text', 'name: int'),
  );
  const { code, stderr } = await tools.cli('apply', '-f', file);
  expect(code).toBe(2);
  expect(stderr).toContain(
    `${file}:13:9: graphs[1].schema.properties.name.type: goes from text to int`,
  );
  await expect(cluster.api.getGraph({ params: cluster.graph('never') })).rejects.toThrow(
    'no graph',
  );
  expect((await tools.cli('plan', '-f', tools.fileOf('properties: {a: text}'))).stderr).toContain(
    'Give --graph',
  );
});

test('a removal needs --prune, and each generation is kept with its author until the drop', async () => {
  const params = cluster.graph('kept');
  await tools.ok('apply', '-f', tools.fileOf(shop('kept')));
  await graphClient(cluster.servers[0].url, 'kept').addKey('round');
  await expect.poll(async () => (await tools.schemaOf('kept')).properties).toHaveProperty('round');
  const file = tools.fileOf(
    shop('kept')
      .replace(/ +search:[^]*/, '')
      .replace('name: text', 'name: text\n        round: text'),
  );
  expect(await tools.ok('apply', '-f', file)).toContain('kept, without --prune');
  expect(await tools.schemaOf('kept')).toHaveProperty('search.people');
  await tools.ok('apply', '-f', file, '--prune');
  expect(await tools.schemaOf('kept')).not.toHaveProperty('search');

  const { items } = await cluster.api.listGenerations({ params });
  const byCli = expect.stringContaining('(CLI)');
  expect(items.map(({ generation, actor }) => [generation, actor])).toEqual([
    [3, byCli],
    [2, null],
    [1, byCli],
  ]);
  expect(
    (await cluster.api.getGeneration({ params: { ...params, generation: 1 } })).schema.properties,
  ).toEqual({ name: 'text' });
  await cluster.api.dropGraph({ params });
  await cluster.api.createGraph({ params });
  expect((await cluster.api.listGenerations({ params })).items).toHaveLength(1);
});

test('what an export has in place of a secret is not applied', async () => {
  const graphs = [{ name: 'secret', config: { password: '[hidden]' } }];
  await expect(
    cluster.api.applyGraphs({ params: cluster.params, body: { graphs } }),
  ).rejects.toThrow('graphs.0.config.password: is a secret');
});

test('a schema of 5,000 elements applies', async () => {
  const schema = { ...largeSchema(5200), indexes: undefined };
  await tools.roundTrip(tools.fileOf(schema), 'wide', 'wider');
});

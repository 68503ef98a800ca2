import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { exampleSchema, largeSchema } from '../../../e2e/support/schema-files.ts';
import { root } from '../../../e2e/support/scratch.ts';
import { dialectOf } from '../../engines/list.ts';
import { readSchema, toYaml } from '../files/schema-text.ts';
import { UserText } from '../files/user-text.ts';
import { graphFile } from './graph-file.ts';
import { planSchema } from './plan.ts';
import type { GraphSchema } from './schema.ts';

const read = (text: string) => readSchema(new UserText('f', text)).schema;
const BASE = `properties: {a: text, b: int}
vertices: {v: {properties: [a, b]}}
indexes: {byA: {on: v, kind: secondary, properties: [a]}}`;
const plan = (engine: string, text: string, prune = false, current = read(BASE) as GraphSchema) =>
  planSchema(current, read(text), dialectOf(engine), prune);
const stepsOf = ({ steps }: ReturnType<typeof plan>) =>
  steps.map(({ action, name, cost }) => `${action} ${name} ${cost}`);

test.each(readdirSync(exampleSchema('')))(
  '%s can be made, is then as declared, and survives YAML',
  (file) => {
    const dialect = dialectOf(/hugegraph|movies/.test(file) ? 'hugegraph' : 'janusgraph');
    const asked = read(readFileSync(exampleSchema(file), 'utf8'));
    const { errors, schema } = planSchema(null, asked, dialect, false);
    expect(errors).toEqual([]);
    for (const again of [asked, read(toYaml(schema))])
      expect(planSchema(schema, again, dialect, true)).toMatchObject({ steps: [], errors: [] });
  },
);

test('order, defaults and units make no difference', () => {
  const current = read(
    'properties: {a: text, b: int}\nvertices: {v: {properties: [a, b], ttl: 1d}}',
  ) as GraphSchema;
  const text =
    'vertices: {v: {properties: [b, a], id: auto, required: [], ttl: 24h}}\nproperties: {b: int, a: {type: text, cardinality: single}}';
  expect(plan('hugegraph', text, true, current).steps).toEqual([]);
});

test('removals come first, and a build is told from what is instant', () => {
  const text = `properties: {a: text, b: int, c: int}
vertices: {v: {properties: [a, b, c]}, w: {properties: [a]}}
indexes: {byB: {on: v, kind: secondary, properties: [b]}, ofW: {on: w, kind: secondary, properties: [a]}}`;
  expect(stepsOf(plan('janusgraph', text))).toEqual([
    'remove byA instant',
    'add c instant',
    'change v instant',
    'add w instant',
    'add byB build',
    'add ofW instant',
  ]);
  expect(plan('janusgraph', text)).toMatchObject({ last: [], schema: { indexes: { byA: {} } } });
  expect(plan('janusgraph', text, true)).toMatchObject({
    errors: [],
    first: [],
    last: [{ name: 'byA' }],
  });
});

test.each([
  [
    'janusgraph',
    BASE.replace('b: int', 'b: long'),
    false,
    'properties.b.type: goes from int to long',
  ],
  ['janusgraph', BASE.replace('[a, b]', '[a]'), true, 'vertices.v.properties: loses b'],
  [
    'janusgraph',
    'properties: {a: text, b: int}',
    true,
    'vertices.v: JanusGraph cannot remove this vertex label',
  ],
  [
    'hugegraph',
    BASE.replace('[a, b]', '[a, b], required: [b]'),
    false,
    'vertices.v.required: goes from',
  ],
  [
    'hugegraph',
    BASE.replace('[a, b]', '[a, b], static: true'),
    false,
    'vertices.v.static: HugeGraph has no static',
  ],
  [
    'hugegraph',
    BASE.replace('secondary', 'search'),
    false,
    'indexes.byA: differs, so it must be dropped',
  ],
  ['hugegraph', BASE.replace('byA', 'renamed'), false, 'indexes.byA: overlaps a new index'],
  [
    'hugegraph',
    BASE.replace('secondary', 'range'),
    true,
    'indexes.byA.properties: must be one number',
  ],
  ['builtin', BASE.replace('[a, b]', '[a, z]'), false, 'vertices.v.properties: refers to "z"'],
])('%s refuses %j by name', (engine, text, prune, words) => {
  const [{ field, rule }] = plan(engine, text, prune).errors;
  expect(`${field}: ${rule}`).toContain(`schema.${words}`);
});

test('an index that is disabled or in the way goes first, and one that is unfinished is built', () => {
  expect(plan('hugegraph', BASE.replace('byA', 'renamed'), true)).toMatchObject({
    errors: [],
    first: [{ name: 'byA' }],
  });
  const { indexes, ...rest } = read(BASE) as GraphSchema;
  const having = (disabled: boolean) => ({
    ...rest,
    unfinished: { byA: { section: 'indexes' as const, disabled, index: indexes!.byA } },
  });
  expect(stepsOf(plan('janusgraph', BASE, true, having(false)))).toEqual(['add byA build']);
  expect(plan('janusgraph', BASE, true, having(true)).first).toEqual([
    { section: 'indexes', name: 'byA' },
  ]);
});

test('a schema of 5,000 elements is planned', () => {
  expect(plan('hugegraph', toYaml(largeSchema(5000)), false, {}).steps).toHaveLength(5000);
});

test('the schema for editors is current; `npx vitest run -u server/contract/schema` renews it', async () => {
  const schema = z.toJSONSchema(graphFile, { io: 'input', target: 'draft-7' });
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(
    join(root, 'graphs.schema.json'),
  );
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { badInput } from '../../contract/api/problem.ts';
import { removeFolder, scratchFolder } from '../../../e2e/support/scratch.ts';
import { readSchema } from '../../contract/files/schema-text.ts';
import { configForm } from '../config/form.ts';
import { withSchemaFile } from '../operate/spec-file.ts';
import { FileError } from '../../contract/files/file-error.ts';
import { UserFile } from './user-file.ts';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const seed = Number(process.env.SEED ?? 7);
const schemaIn = (file: UserFile) => readSchema(file).schema;
const read = (content: string | Uint8Array) => schemaIn(new UserFile('f', Buffer.from(content)));

function mistakes(content: string | Uint8Array) {
  try {
    read(content);
  } catch (error) {
    if (error instanceof FileError) return error.lines;
    throw error;
  }
  return [];
}

const SCHEMA = {
  properties: { größe: 'int', tags: { type: 'text', cardinality: 'set' } },
  vertices: { Book: { properties: ['größe', 'tags'], id: 'uuid' } },
};
const TEXTS = { YAML: stringify(SCHEMA), JSON: JSON.stringify(SCHEMA, null, '\t') };
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

const SAVED: Record<string, (text: string) => string | Buffer> = {
  'as it is': (text) => text,
  'with a BOM': (text) => `\uFEFF${text}`,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with bare CR': (text) => text.replaceAll('\n', '\r'),
};
const NOT_UTF8 = 'f: cannot be read: it is not UTF-8; save it as UTF-8, not as UTF-16 or ANSI';
const COMMENT = 'comment; remove it, or begin it with # as in YAML';

describe.for(Object.entries(TEXTS))('%s', ([, text]) => {
  test.for(Object.keys(SAVED))('reads the same, and has the same lines, %s', (way) => {
    expect(read(SAVED[way](text))).toEqual(SCHEMA);
    const line = text.split('\n').findIndex((one) => one.includes('uuid')) + 1;
    expect(mistakes(SAVED[way](text.replace('uuid', 'guid')))).toEqual([
      expect.stringMatching(`^f:${line}:\\d+: vertices.Book.id: must be one of auto, string`),
    ]);
  });

  test.for<[string, Buffer]>([
    ['UTF-16LE', utf16(`\uFEFF${text}`)],
    ['UTF-16BE', utf16(`\uFEFF${text}`).swap16()],
    ['UTF-16 with no mark', utf16(text.replaceAll('größe', 'size'))],
    ['Latin-1', Buffer.from(text, 'latin1')],
  ])('is refused as %s', ([, bytes]) => {
    expect(mistakes(bytes)).toEqual([NOT_UTF8]);
  });

  test('takes choices in any letter case, and keeps that of names', () => {
    expect(read(text.replace(/\b(int|text|set|uuid)\b/g, (word) => word.toUpperCase()))).toEqual(
      SCHEMA,
    );
  });
});

test.for<[string, unknown]>([
  ['{ # “why” // not\n"properties": {"a//b": "int", }, }', { properties: { 'a//b': 'int' } }],
  ['{"properties":{"a\\/\\u00e9\\"/*":"int"}}', { properties: { 'a/é"/*': 'int' } }],
  ['{properties: {//a: int}}', { properties: { '//a': 'int' } }],
  ['# why\n{"properties": {"a": "int"}}', { properties: { a: 'int' } }],
  ['{schema: {properties: {a: int}}}', { properties: { a: 'int' } }],
  ['%YAML 1.1\n---\nproperties: {no: int} # why\n---\n', { properties: { no: 'int' } }],
  [
    'vertices:\n  007: {properties: [1.10, null, true]}\n  bare:\nedges:',
    { vertices: { '007': { properties: ['1.10', 'null', 'true'] }, bare: {} }, edges: {} },
  ],
  [
    'vertices:\n  a: &a {id: uuid, key: [x]}\n  b: {id: auto, <<: *a}',
    { vertices: { a: { id: 'uuid', key: ['x'] }, b: { id: 'auto', key: ['x'] } } },
  ],
])('reads %j', ([text, value]) => {
  expect(read(text)).toEqual(value);
});

test.for<[string | Buffer, ...string[]]>([
  ['', 'f:1:1: must hold a map with properties, vertices and edges'],
  ['vertexes: {}', 'f:1:1: vertexes: is not a known key. Did you mean vertices?'],
  [
    'edges:\n  e: {form: a, to: b}\n  f: {links: [{from: a, to: b, colour: red}]}',
    'f:2:7: edges.e.form: is not a known key. Did you mean from?',
    'f:3:32: edges.f.links[0].colour: is not a known key. The keys here are from, to',
  ],
  [
    'indexes:\n  i:\n    on: a\n    Kind: range',
    'f:2:3: indexes.i.properties: is missing',
    'f:4:5: indexes.i.Kind: is not a known key. Did you mean kind?',
  ],
  ['properties:\n  a: int\n  a: text', 'f:3:3: properties.a: is already set on line 2'],
  ['{"edges": {},\n"edges": {}}', 'f:2:1: edges: is already set on line 1'],
  ['{"properties": {"__proto__": "int"}}', 'f:1:17: properties.__proto__: cannot be a name'],
  ['vertices: {a: {key: x}}', 'f:1:16: vertices.a.key: must be a list, as in [a, b]'],
  [
    'properties:\n  a: {type: int, cardinality: many}',
    'f:2:18: properties.a.cardinality: must be one of single, list, set',
  ],
  [
    '{"edges": {}\n "vertices": {}}',
    'f:2:2: lacks a colon, a comma, a dash, a space, or a closing quote or bracket',
  ],
  ['// why\n{"edges": {}}', `f:1:1: has a // ${COMMENT}`],
  ['{ /* why */ "edges": {}}', `f:1:3: has a /* ${COMMENT}`],
  ['{"vertices": {"a": {"key": ["x", // why\n"y"]}}}', `f:1:34: has a // ${COMMENT}`],
  ['{"properties": {“a”: "int"}}', 'f:1:17: has a curly quote; text needs straight double quotes'],
  ['properties:\n\ta: int', 'f:2:1: is indented with a tab, and YAML takes only spaces'],
  [
    'edges:\u00A0{}\nsearch: {}',
    'f:1:1: has a no-break or wide space; type a plain space in its place',
  ],
  ['\u00A0edges: {}', 'f:1:1: "<U+00A0>edges": is not a known key. Did you mean edges?'],
  ['```yaml\nedges: {}\n```', "f:1:1: has Markdown's ``` fence; remove it, and the one at the end"],
  ['edges: {}\n---\nedges: {}', 'f:3:1: begins a second document; keep to one'],
])('says what is wrong with %j', ([text, ...lines]) => {
  expect(mistakes(text)).toEqual(lines);
});

test("gives lines to the coordinator's findings", async () => {
  const folder = scratchFolder();
  const path = join(folder, 's.yaml');
  writeFileSync(path, 'vertices:\n  a: {}\n  a.b:\n    key: [x]');
  const refused = badInput([{ field: 'schema.vertices.a.b.key', rule: 'has no x' }]);
  await expect(withSchemaFile(path, () => Promise.reject(refused))).rejects.toMatchObject({
    lines: [`${path}:4:5: vertices.a.b.key: has no x`],
  });
  removeFolder(folder);
});

test('aliases and nesting are bounded', () => {
  const bomb = (levels: number, width: number) =>
    Array.from(
      { length: levels },
      (_, at) => `k${at}: &k${at} [${Array(width).fill(at ? `*k${at - 1}` : 'x')}]`,
    ).join('\n');
  fc.assert(
    fc.property(fc.integer({ min: 20, max: 200 }), fc.integer({ min: 2, max: 30 }), (...size) => {
      expect(mistakes(bomb(...size))).toEqual([expect.stringContaining('has aliases that stand')]);
    }),
    { seed, numRuns: 20 },
  );
  expect(mistakes('vertices: &a {b: *a}')).toEqual([expect.stringContaining('no anchor')]);
  for (const text of ['['.repeat(20_000), '{"a":'.repeat(20_000), '- '.repeat(20_000)])
    expect(mistakes(text)).toEqual([expect.stringMatching(/^f:1:\d+: /)]);
});

test('whatever the bytes, it throws only its own error', () => {
  const config = stringify({
    coordinator: { lease: '10s' },
    listen: { host: '::1', allowHosts: ['a'] },
    clusters: { a: { engine: 'hugegraph', servers: ['http://a:1', { url: 'dns+http://b:1' }] } },
  });
  const junk = fc.oneof(
    fc.constantFrom(...'{ } [ ] : , - ? * & ! | > % @ " \' \\ # // /* \t \r \0'.split(' '), '\n  '),
    fc.constantFrom('<<: ', '&a ', '*a', '!!set ', '!!binary ', '---\n', '.nan', '~', '1e999'),
    fc.constantFrom('__proto__', 'constructor', 'toString: '),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  const damaged = fc
    .tuple(
      fc.constantFrom(config, ...Object.values(TEXTS)),
      fc.array(fc.tuple(fc.nat(), fc.nat(8), junk), { maxLength: 4 }),
    )
    .map(([text, edits]) =>
      edits.reduce((now, [place, cut, piece]) => {
        const at = place % now.length;
        return now.slice(0, at) + piece + now.slice(at + cut);
      }, text),
    );
  fc.assert(
    fc.property(fc.oneof(damaged, damaged, fc.json(), fc.uint8Array()), (content) => {
      for (const use of [schemaIn, (file: UserFile) => file.as(configForm)]) {
        try {
          use(new UserFile('f', Buffer.from(content)));
        } catch (error) {
          expect(error).toBeInstanceOf(FileError);
          expect((error as FileError).lines[0]).toMatch(/^f(:[1-9]\d*:[1-9]\d*)?: \S/);
        }
      }
    }),
    { seed, numRuns: 400 },
  );
});

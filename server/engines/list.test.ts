import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { ENGINES } from './list.ts';
import { loadOfAll, loadRole } from './roles.ts';

const root = join(import.meta.dirname, '../..');

test.for(ENGINES)('$name has each role that its descriptor calls for', async (engine) => {
  const { name, stock, indexedBy } = engine;
  expect(await loadRole(name, 'protocol')).toHaveProperty('classify');
  const wanted = { admin: stock, source: indexedBy === 'indexer', indexes: indexedBy === 'engine' };
  for (const [role, needed] of Object.entries(wanted)) {
    const loading = expect(loadRole(name, role as 'admin'));
    await (needed ? loading.resolves.toBeTypeOf('function') : loading.rejects.toThrow('lacks'));
  }
});

test.for(ENGINES)(
  '$name has a handler for each route of its own',
  async ({ name, routes = {} }) => {
    const { handlers = {} } = (await loadOfAll('remedies')).get(name) ?? {};
    expect(Object.keys(handlers).sort()).toEqual(Object.keys(routes).sort());
  },
);

/** An engine's folder may build on another's. So does the built-in engine's server, which is a part. */
const OF_AN_ENGINE =
  /^server\/(engines\/(list\.ts|\w+\/)|graph-server\/|cli\/commands\/server\.ts)/;
const NAME = new RegExp(ENGINES.map(({ name }) => name).join('|'), 'i');
/** What only one engine has. */
const MATTER = /marker|keyspace|dead.?instance|clos\w+.?instance/i;

/** A comment may name the engine that is its reason, so comments are left out. */
function linesNaming(path: string, pattern = NAME) {
  const text = readFileSync(join(root, path), 'utf8');
  if (!pattern.test(text)) return [];
  const source = ts.createSourceFile(path, text, ts.ScriptTarget.Latest);
  const lines = ts.createPrinter({ removeComments: true }).printFile(source).split('\n');
  return lines.filter((line) => pattern.test(line)).map((line) => `${path}: ${line.trim()}`);
}

test("no code names an engine or its matters, outside the engines' folders and their list", () => {
  const paths = ['server', 'app', 'components']
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true }).map((path) => `${folder}/${path}`),
    )
    .filter((path) => /(?<!\.test)\.tsx?$/.test(path) && !path.includes('/generated/'));
  expect(linesNaming('server/engines/list.ts')).not.toEqual([]);
  expect(linesNaming('server/engines/janusgraph/descriptor.ts', MATTER)).not.toEqual([]);
  const outside = paths.filter((path) => !OF_AN_ENGINE.test(path));
  expect(outside.flatMap((path) => [...linesNaming(path), ...linesNaming(path, MATTER)])).toEqual(
    [],
  );
});

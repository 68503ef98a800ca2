// The commands of the guides, as one reader runs them from the first look to leaving.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { password, servers } from '../../scripts/engines/hugegraph.mjs';
import { startReader } from '../support/guide.ts';
import { freshGraph, nativeDrop, onEachServer } from '../support/hugegraph.ts';
import { startPostgres } from '../support/postgres.ts';

const graph = freshGraph('guide');
let reader, database;

beforeAll(async () => {
  database = await startPostgres({ migrated: false });
  reader = startReader({
    ...Object.fromEntries(servers.map(({ url }, place) => [`http://graph-${place + 1}:8080`, url])),
    'an-administrators-password': password(),
    'postgresql://warden@db/restored': database.url,
    shop: graph.name,
  });
});

afterAll(async () => {
  await reader?.stop();
  await Promise.all([nativeDrop(graph), database?.stop()]);
});

test('Put it in front of HugeGraph', async () => {
  expect(await reader.follow('docs/hugegraph.md')).toContain('READY');
});

test('Change a schema', async () => {
  expect(await reader.follow('docs/schemas.md')).toContain('byEmail');
  for (const onServer of onEachServer(graph.name)) {
    const { vertexlabels, indexlabels } = await onServer.ok('GET', '/schema');
    expect([vertexlabels.map(({ name }) => name), indexlabels]).toEqual([['person'], []]);
  }
});

test('Upgrade and back up', async () => {
  expect(await reader.follow('docs/upgrade.md')).toContain('detached');
  expect(await database.query('SELECT name FROM graphs')).toContainEqual({ name: graph.name });
});

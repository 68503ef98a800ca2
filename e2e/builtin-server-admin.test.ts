import { randomUUID } from 'node:crypto';
import { pino } from 'pino';
import { Registry } from 'prom-client';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createApi } from '../server/client/api.ts';
import { templates } from '../server/contract/schema/templates.ts';
import { createBuiltinAdmin } from '../server/engines/builtin/admin.ts';
import type { GraphRef } from '../server/engines/engine.ts';
import { startGraphServer } from '../server/graph-server/server.ts';
import { PostgresBackend } from '../server/search/postgres/postgres.ts';
import type { Database } from '../server/store/database.ts';
import { lockGraph, readSchema } from '../server/store/graph-data/graphs.ts';
import { findAdjacent, findElements } from '../server/store/graph-data/reads.ts';
import { deleteElement, holdVertices, putEdges } from '../server/store/graph-data/writes.ts';
import { openDatabase } from '../server/store/open.ts';
import { graphOn, knows, person, vertexPath } from './support/builtin.ts';
import { startDatabase, usesPostgres } from './support/database.ts';
import type { TestDatabase } from './support/database.ts';
import { http } from './support/http.ts';
import { until } from './support/until.ts';

// The test plays the agent, so that it can make the late and repeated calls that a frozen one would.
const stop = new AbortController();
const { signal } = stop;
const log = pino({ enabled: false });
const { schema } = templates.social;
let storage: TestDatabase;
let database: Database;
let one: Awaited<ReturnType<typeof startServer>>;

async function startServer(cluster: string) {
  const api = createApi({ urls: [], actor: 'test' });
  const settings = {
    cluster,
    port: 0,
    host: '127.0.0.1',
    allowedHosts: [],
    maxGraphs: Infinity,
    indexing: {
      backends: { postgres: new PostgresBackend(database) },
      maxBacklog: 1000,
      waitMs: 1000,
    },
    unready: () => undefined,
    onSchemaChange() {},
  };
  const { url, graphs } = await startGraphServer(
    { ...settings, database, apiWith: () => api, runTokens: [], metrics: new Registry(), log },
    signal,
  );
  return {
    url,
    admin: createBuiltinAdmin({ cluster, version: 'test', url, token: 'none', graphs, database }),
  };
}

const named = (name: string): GraphRef => ({
  space: 'DEFAULT',
  name,
  uid: randomUUID(),
  origin: 'created',
  nameDroppedAt: null,
});
const refused = (words: string) => ({
  failure: 'refused',
  message: expect.stringContaining(words),
});

async function serve(graph: GraphRef, server = one) {
  await server.admin.create(graph, {}, signal);
  await server.admin.applySchema(graph, schema, signal);
  await server.admin.bind(graph, signal);
  return graphOn(server, graph.name);
}

beforeAll(async () => {
  storage = await startDatabase();
  database = await openDatabase({ url: storage.url, log }, signal);
  one = await startServer('one');
});
afterAll(async () => {
  stop.abort();
  await database?.close();
  await storage?.stop();
});

test('a graph is served and proven only between its bind and its release', async () => {
  const graph = named('bound');
  await one.admin.create(graph, {}, signal);
  await expect(one.admin.prove(graph, signal)).rejects.toMatchObject(refused('does not exist'));
  await one.admin.bind(graph, signal);
  expect((await one.admin.prove(graph, signal)).schema).toEqual({
    properties: {},
    vertices: {},
    edges: {},
  });
  await one.admin.release(graph, signal);
  expect((await graphOn(one, 'bound').get()).status).toBe(404);
});

test('a late create or schema changes nothing in a graph that is in use', async () => {
  const graph = named('used');
  const client = await serve(graph);
  await client.post('/graph/vertices', person('a'));
  const proof = await one.admin.prove(graph, signal);
  await serve(graph);
  expect(await one.admin.prove(graph, signal)).toEqual(proof);
  expect((await client.get('/graph/vertices')).body.vertices).toHaveLength(1);
  await expect(one.admin.create(named('used'), {}, signal)).rejects.toMatchObject(
    refused('another graph has the name'),
  );
});

test('nothing brings a dropped graph back, and no late call harms its successor', async () => {
  const [old, next, unborn] = [named('fenced'), named('fenced'), named('unborn')];
  const client = await serve(old);
  await one.admin.drop(old, signal);
  expect((await client.post('/graph/vertices', person('a'))).status).toBe(404);
  expect((await client.get('/graph/vertices')).status).toBe(404);
  await expect(one.admin.create(old, {}, signal)).rejects.toMatchObject(
    refused('it has been dropped'),
  );
  expect(await one.admin.exists(old, signal)).toBe(false);

  await serve(next);
  await expect(one.admin.applySchema(old, schema, signal)).rejects.toMatchObject(
    refused('does not exist'),
  );
  await expect(one.admin.bind(old, signal)).rejects.toMatchObject(refused('does not exist'));
  await expect(one.admin.prove(old, signal)).rejects.toMatchObject(refused('another graph'));
  await one.admin.drop(old, signal);
  await one.admin.release(old, signal);
  expect((await client.post('/graph/vertices', person('a'))).status).toBe(201);

  await one.admin.drop(unborn, signal);
  await expect(one.admin.create(unborn, {}, signal)).rejects.toMatchObject(
    refused('it has been dropped'),
  );
});

test('a schema that is refused part of the way applies nothing', async () => {
  const graph = named('atomic');
  await serve(graph);
  const proof = await one.admin.prove(graph, signal);
  const bad = {
    properties: { any: 'object' as const },
    vertices: { v: { properties: ['any'], key: ['any'] } },
  };
  await expect(one.admin.applySchema(graph, bad, signal)).rejects.toMatchObject(
    refused('schema.vertices.v'),
  );
  expect(await one.admin.prove(graph, signal)).toEqual(proof);
});

test('clusters share a database, and a name, without meeting', async () => {
  const two = await startServer('two');
  const graph = named('shared');
  await (await serve(named('shared'))).post('/graph/vertices', person('a'));
  expect((await (await serve(graph, two)).get('/graph/vertices')).body.vertices).toEqual([]);
  expect((await two.admin.list(signal)).graphs).toEqual([
    { space: 'DEFAULT', name: 'shared', uid: graph.uid },
  ]);
});

test('in a graph that the statistics do not know, a lookup reads only the rows that it needs', async () => {
  const names = Array.from({ length: 2500 }, (_, n) => `p${n}`);
  async function fill(graph: GraphRef) {
    const client = await serve(graph);
    await client.post(
      '/graph/vertices/batch',
      names.map((name) => person(name)),
    );
    await client.post(
      '/graph/edges/batch',
      names.map((name, n) => knows(name, names.at(n - 1)!)),
    );
  }
  await fill(named('known'));
  await database.query('ANALYZE data_vertices, data_edges');
  const graph = named('unknown');
  await fill(graph);
  const { version } = (await readSchema(database, graph.uid, undefined))!;
  const rowsRead = await database.transaction(async (sql) => {
    const count = async () => {
      const [{ rows }] = await sql.query<{ rows: number }>(
        `SELECT sum(seq_tup_read + idx_tup_fetch)::int AS rows FROM pg_stat_xact_user_tables
         WHERE relname IN ('data_vertices', 'data_edges')`,
      );
      return rows;
    };
    const scope = { sql, uid: graph.uid, version };
    const before = await count();
    await findElements(scope, 'vertex', { label: 1, limit: 10, budget: 10_000 });
    await findAdjacent(scope, ['S1:p999'], { direction: 'BOTH', label: 1, degree: null }, 10);
    await deleteElement(scope, 'vertex', { id: 'S1:p999', label: undefined });
    return (await count()) - before;
  });
  expect(rowsRead).toBeGreaterThan(10);
  expect(rowsRead).toBeLessThan(100);
});

// The embedded database runs one transaction at a time, so there nothing can be interleaved.
const onPostgres = test.runIf(usesPostgres);

onPostgres(
  'a vertex deleted while an edge to it is being written takes that edge with it',
  async () => {
    const graph = named('ends');
    const client = await serve(graph);
    await client.post('/graph/vertices/batch', [person('a'), person('b')]);
    const { deleted } = await database.transaction(async (sql) => {
      const scope = { sql, uid: graph.uid, version: '' };
      await holdVertices(scope, ['S1:a', 'S1:b']);
      const deleted = client.delete(vertexPath('1:b'));
      const waits = async () =>
        (await storage.query('SELECT FROM pg_locks WHERE NOT granted')).length;
      await until('the delete waits for the writer', waits, 10_000);
      await putEdges(scope, [
        { id: 'S1:a>1>1>>S1:b', label: 1, source: 'S1:a', target: 'S1:b', properties: '{}' },
      ]);
      return { deleted };
    });
    expect((await deleted).status).toBe(204);
    expect((await client.get('/graph/edges')).body).toEqual({ edges: [] });
  },
);

onPostgres('writers that wait for one graph delay no read and no other graph', async () => {
  const graph = named('locked');
  const [locked, other] = [await serve(graph), await serve(named('free'))];
  const waiters = `SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted`;
  const writes = await database.transaction(async (sql) => {
    await lockGraph(sql, graph.uid, 'alone');
    const waiting = Array.from({ length: 20 }, (_, n) =>
      locked.post('/graph/vertices', person(`p${n}`)),
    );
    await until('writers wait', async () => (await storage.query(waiters)).length >= 4);
    expect((await other.post('/graph/vertices', person('a'))).status).toBe(201);
    expect((await locked.get('/graph/vertices')).body).toEqual({ vertices: [] });
    return waiting;
  });
  await Promise.all(writes);
  expect((await locked.get('/graph/vertices')).body.vertices).toHaveLength(20);
});

test('without its database a server is alive, unready, and answers 503', async () => {
  const graph = named('away');
  const client = await serve(graph);
  expect((await http('GET', `${one.url}/readyz`)).status).toBe(200);
  await storage.stop();
  expect((await client.get('/schema')).status).toBe(503);
  expect((await client.post('/graph/vertices', person('a'))).status).toBe(503);
  expect((await http('GET', `${one.url}/readyz`)).status).toBe(503);
  expect((await http('GET', `${one.url}/healthz`)).status).toBe(200);
  await expect(one.admin.describe(signal)).resolves.toMatchObject({ version: 'test' });
  await expect(one.admin.prove(graph, signal)).rejects.toMatchObject({ failure: 'unavailable' });
});

import { randomUUID } from 'node:crypto';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { uid } from '../server/contract/names.ts';
import { Catalog } from '../server/indexer/engine/catalog.ts';
import type { Database } from '../server/store/database.ts';
import { claimWork } from '../server/store/index-work/claim.ts';
import {
  beginScheduledRepair,
  requestVerify,
  scheduleRepair,
  setMode,
} from '../server/store/index-work/controls.ts';
import {
  defineEngineIndexes,
  dropIndexesOfGoneGraphs,
  readEngineIndexes,
} from '../server/store/index-work/engine-indexes.ts';
import { queueInBackground } from '../server/store/index-work/enqueue.ts';
import { openWork } from '../server/store/index-work/leaving.ts';
import { queueDeferred, renewShield } from '../server/store/index-work/shields.ts';
import { advanceVerify, readOpenVerify, startVerify } from '../server/store/index-work/verifies.ts';
import { openDatabase } from '../server/store/open.ts';
import { startDatabase } from './support/database.ts';
import type { TestDatabase } from './support/database.ts';

let storage: TestDatabase;
let sql: Database;

beforeAll(async () => {
  storage = await startDatabase();
  sql = await openDatabase(
    { url: storage.url, log: pino({ enabled: false }) },
    new AbortController().signal,
  );
});
afterAll(async () => {
  await sql.close();
  await storage.stop();
});

const addGraph = (cluster: string, name: string, uid: string = randomUUID()) =>
  sql.query(
    `INSERT INTO graphs (uid, cluster, space, name, origin, phase, spec, generation, "wasReady", unreleased, "createdAt")
     VALUES ($3, $1, 'DEFAULT', $2, 'adopted', 'published', '{}', 1, true, '[]', now())`,
    [cluster, name, uid],
  );

function newGraph(cluster = 'local') {
  const graph = { cluster, uid: randomUUID(), generation: 1, mode: 'direct' as const };
  const engine = { graph: 'shop', store: 'byName', index: 'shop_byname', backing: 'search' };
  return async (...found: { properties?: string[]; refusal?: string; fill?: boolean }[]) => {
    await defineEngineIndexes(
      sql,
      graph,
      found.map(({ properties = ['name'], ...rest }) => ({
        definition: { on: 'vertices', properties, engine },
        ...rest,
      })),
    );
    return (await readEngineIndexes(sql, cluster, graph.uid))[0]!;
  };
}

test('a row keeps its id while its keys change, is filled only for a new key, and goes with its index', async () => {
  const define = newGraph();
  const { id } = await define({});
  expect(uid.parse(id)).toBe(id);
  expect(await define({ fill: true })).toMatchObject({ id, name: 'byName', phase: 'ready' });
  expect(await define({ fill: true, properties: ['age', 'name'] })).toMatchObject({
    id,
    phase: 'filling',
    build: 2,
  });
  expect(await define()).toBeUndefined();
});

test('the work of a refused index waits', async () => {
  const define = newGraph();
  const { id } = await define({ refusal: 'It is shared.' });
  await queueInBackground(sql, id, ['a']);
  const claim = () => claimWork(sql, id, { limit: 10, leaseMs: 1000, recheckMs: 1000 });
  expect(await claim()).toBeUndefined();
  await define({});
  expect(await claim()).toMatchObject({ elements: ['a'] });
});

test('a repair that is scheduled during a verify lets it end, and then starts from the beginning', async () => {
  const index = await newGraph()({});
  await scheduleRepair(sql, [index.id]);
  const first = (await readOpenVerify(sql, index.id))!;
  await startVerify(sql, index.id, first.id, 0);
  await scheduleRepair(sql, [index.id]);
  await beginScheduledRepair(sql, index.id);
  expect(await advanceVerify(sql, index, first, { checked: 0, drift: [], next: undefined })).toBe(
    true,
  );
  await beginScheduledRepair(sql, index.id);
  const second = await readOpenVerify(sql, index.id);
  expect(second).toMatchObject({ repair: true, side: 'graph', after: null, total: null });
  expect(second!.id).not.toBe(first.id);
});

test('graphs that share an index are refused from the first moment, until one is dropped', async () => {
  const cluster = 'shared';
  await Promise.all(['a', 'a_b', 'fine'].map((name) => addGraph(cluster, name)));
  const stores: Record<string, string> = { a: 'b_c', a_b: 'c', fine: 'c' };
  let answer!: () => void;
  const slow = new Promise<void>((resolve) => (answer = resolve));
  const asked = new Set<string>();
  const source = {
    async list(graph: string) {
      asked.add(graph);
      if (graph === 'a_b') await slow;
      const engine = {
        graph,
        store: stores[graph],
        index: `${graph}_${stores[graph]}`,
        backing: 'search',
      };
      return [
        {
          definition: { on: 'vertices', properties: ['p'], engine },
          fields: [],
          alias: null,
          pipeline: null,
        },
      ];
    },
    identify: async () => ['uuid'],
  };
  const indexes = { describe: async (name: string) => [{ name, uuid: 'uuid', mappings: {} }] };
  const stop = new AbortController();
  const catalogs: Promise<void>[] = [];
  const startCatalog = (signal: AbortSignal) =>
    catalogs.push(
      new Catalog({ sql, source, indexes, signal } as any, cluster, pino({ enabled: false })).run(),
    );
  const refusals = async () =>
    Object.fromEntries(
      (await readEngineIndexes(sql, cluster)).map((row) => [
        row.definition.engine.graph,
        row.refusal,
      ]),
    );
  try {
    const first = new AbortController();
    stop.signal.addEventListener('abort', () => first.abort());
    startCatalog(first.signal);
    await expect.poll(() => asked.size).toBe(3);
    expect(await refusals()).toEqual({});
    answer();
    await expect.poll(refusals).toEqual({
      a: expect.stringContaining('"c" of the graph a_b'),
      a_b: expect.stringContaining('"b_c" of the graph a,'),
      fine: null,
    });
    first.abort();
    await sql.query(`DELETE FROM graphs WHERE cluster = $1 AND name = 'a_b'`, [cluster]);
    startCatalog(stop.signal);
    await expect.poll(refusals).toEqual({ a: null, fine: null });
  } finally {
    stop.abort();
    await Promise.all(catalogs);
  }
});

test('a row outlives a drop that may yet be refused', async () => {
  const cluster = 'dropping';
  const { graph } = await newGraph(cluster)({});
  await addGraph(cluster, 'shop', graph);
  const rowsWhile = async (phase: string) => {
    await sql.query('UPDATE graphs SET phase = $2 WHERE uid = $1', [graph, phase]);
    await dropIndexesOfGoneGraphs(sql, cluster);
    return readEngineIndexes(sql, cluster);
  };
  expect(await rowsWhile('deleting')).toHaveLength(1);
  expect(await rowsWhile('releasing')).toEqual([]);
});

test('a shield queues nothing for a cluster that is only observed', async () => {
  const cluster = 'observed';
  const { id } = await newGraph(cluster)({});
  await setMode(sql, id, 'deferred');
  const taken = async () => [
    (await renewShield(sql, { id: randomUUID(), cluster }, 1000)).map((index) => index.id),
    await queueDeferred(sql, [id], ['a']),
  ];
  expect(await taken()).toEqual([[id], [id]]);
  await sql.query(
    `INSERT INTO clusters (name, engine, settings, "createdAt") VALUES ($1, 'janusgraph', '{"observe":true}', now())`,
    [cluster],
  );
  expect(await taken()).toEqual([[], []]);
});

test('a repair that waits behind a verify is open work', async () => {
  const cluster = 'leaving';
  const { id } = await newGraph(cluster)({});
  await requestVerify(sql, id, false);
  expect(await openWork(sql, cluster)).toMatchObject([{ queueing: false }]);
  await scheduleRepair(sql, [id]);
  expect(await openWork(sql, cluster)).toMatchObject([{ queueing: true }]);
});

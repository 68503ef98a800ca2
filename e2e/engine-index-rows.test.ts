import { randomUUID } from 'node:crypto';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { uid } from '../server/contract/names.ts';
import { build } from '../server/indexer/build.ts';
import { Catalog } from '../server/indexer/engine/catalog.ts';
import { repairAfterShields } from '../server/indexer/engine/upkeep.ts';
import { verify } from '../server/indexer/verify.ts';
import { Queue } from '../server/shield/queue.ts';
import type { Database } from '../server/store/database.ts';
import { claimWork } from '../server/store/index-work/claim.ts';
import { setMode } from '../server/store/index-work/controls.ts';
import {
  defineEngineIndexes,
  dropIndexesOfGoneGraphs,
  readEngineIndexes,
  refuseIndex,
} from '../server/store/index-work/engine-indexes.ts';
import { queueInBackground } from '../server/store/index-work/enqueue.ts';
import { openWork } from '../server/store/index-work/leaving.ts';
import { queueDeferred, renewShield } from '../server/store/index-work/shields.ts';
import { indexStatuses } from '../server/store/index-work/status.ts';
import {
  advanceVerify,
  beginRoutineRepairs,
  beginScheduledRepair,
  markTold,
  readOpenVerify,
  requestVerify,
  scheduleRepair,
  startVerify,
} from '../server/store/index-work/verifies.ts';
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

function newGraph(cluster = 'local', uid: string = randomUUID()) {
  const graph = { cluster, uid, generation: 1, mode: 'direct' as const };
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
  expect(
    await advanceVerify(sql, index, first, { checked: 0, unjudged: 0, drift: [], next: undefined }),
  ).toBe(true);
  await beginScheduledRepair(sql, index.id);
  const second = await readOpenVerify(sql, index.id);
  expect(second).toMatchObject({ repair: true, side: 'graph', after: null, total: null });
  expect(second!.id).not.toBe(first.id);
});

test('a routine pass that is overdue waits until what the last one found is in the history', async () => {
  const cluster = 'overdue';
  const graph = randomUUID();
  await addGraph(cluster, 'shop', graph);
  const { id } = await newGraph(cluster, graph)({});
  await scheduleRepair(sql, [id]);
  const last = (await readOpenVerify(sql, id))!;
  await sql.query(
    `UPDATE index_verifies SET state = 'done', missing = 1, "requestedAt" = now() - interval '1 hour',
       "finishedAt" = now() - interval '10 s' WHERE index = $1`,
    [id],
  );
  await beginRoutineRepairs(sql, cluster, 1000);
  expect(await markTold(sql, id, last.id)).toBe(true);
  await beginRoutineRepairs(sql, cluster, 1000);
  expect(await readOpenVerify(sql, id)).toMatchObject({ routine: true });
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
  const indexes = {
    describe: async (name: string) => [{ name, uuid: 'uuid', mappings: {} }],
    whyUnusable: async () => undefined,
  };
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

describe('an index that another graph may write to', () => {
  const lost = Array.from({ length: 25 }, (_, n) => `lost${n}`);
  /** `bare` is an element that should have no document, and `theirs` is no element at all. */
  const documents = {
    ...{ verifyPage: 100, settleMs: 0, count: async () => 1, same: Object.is },
    scanGraph: async () => ({ ids: [...lost, 'bare'] }),
    scanIndex: async () => ({ ids: ['bare', 'theirs'] }),
    wanted: async (_, ids) => ids.slice(0, 7).map((id) => (lost.includes(id) ? id : null)),
    held: async (_, ids) => ids.map((id) => (lost.includes(id) ? null : id)),
  };
  const settings = { verifyRate: 1e6, batch: 100, concurrency: 1 };
  const context = (signal = new AbortController().signal): any => ({
    sql,
    documents,
    settings,
    signal,
  });
  const takeQueued = async (id: string) =>
    (await storage.query('DELETE FROM index_work WHERE index = $1 RETURNING element', [id])).map(
      ({ element }) => element,
    );
  async function repair(id: string, ask = () => scheduleRepair(sql, [id]) as Promise<unknown>) {
    await ask();
    await verify(context(), id);
    const queued = await takeQueued(id);
    expect(queued).toEqual(expect.arrayContaining(lost));
    const [status] = await indexStatuses(sql, { ids: [id] });
    return { ...status.verify!, deleted: queued.length - lost.length };
  }
  const SPARED = { state: 'done', missing: 25, orphaned: 2, spared: 2, deleted: 0 };
  const DELETED = { ...SPARED, spared: 0, deleted: 2 };

  test('keeps its orphans until an operator has repaired it, and again after a refusal', async () => {
    const define = newGraph();
    const { id } = await define({});
    await requestVerify(sql, id, false);
    await verify(context(), id);
    const automatic = await repair(id);
    expect(automatic).toMatchObject(SPARED);
    expect(automatic.examples).toContainEqual({ element: 'theirs', kind: 'orphaned' });

    for (const refuse of [
      () => refuseIndex(sql, id, 'Shared.'),
      () => define({ refusal: 'Gone.' }),
    ]) {
      expect(await repair(id, () => requestVerify(sql, id, true))).toMatchObject(DELETED);
      await define({ properties: ['name', 'age'] });
      expect(await repair(id)).toMatchObject(DELETED);
      await refuse();
      await define({});
      expect(await repair(id)).toMatchObject(SPARED);
    }
  });

  test("an operator's repair takes the place of an automatic one that spares, and joins one that does not", async () => {
    const { id } = await newGraph()({});
    await scheduleRepair(sql, [id]);
    const automatic = await readOpenVerify(sql, id);
    const asked = await requestVerify(sql, id, true);
    expect(asked).not.toBe(automatic!.id);
    expect(await requestVerify(sql, id, true)).toBe(asked);
  });

  test("is never a created graph's", async () => {
    const graph = randomUUID();
    await addGraph('created', 'shop', graph);
    await sql.query(`UPDATE graphs SET origin = 'created' WHERE uid = $1`, [graph]);
    const define = newGraph('created', graph);
    await define({ refusal: 'It is not yet proven.' });
    expect(await repair((await define({})).id)).toMatchObject(DELETED);
  });

  test('is filled only with the elements that should have a document', async () => {
    const { id } = await newGraph()({ fill: true });
    const stop = new AbortController();
    await build(context(stop.signal), id, () => stop.abort());
    expect((await takeQueued(id)).sort()).toEqual([...lost].sort());
  });
});

describe('a write that a shield refused', () => {
  const write = [{ index: 'shop_byname', id: 'a' }];
  async function refusedBy(mode: 'direct' | 'deferred') {
    const cluster = randomUUID();
    const { id } = await newGraph(cluster)({});
    if (mode === 'deferred') await setMode(sql, id, mode);
    let away = false;
    const query = (text, values) =>
      away ? Promise.reject(new Error('away')) : sql.query(text, values);
    const queue = new Queue({ query } as any, cluster);
    await queue.renew();
    away = true;
    await expect(queue.renew()).rejects.toThrow('away');
    const refused = await queue.add(write).then(
      () => false,
      () => true,
    );
    expect(refused).toBe(mode === 'deferred');
    away = false;
    return { cluster, id, queue };
  }

  test('is repaired though the index has become direct', async () => {
    const { id, queue } = await refusedBy('deferred');
    await setMode(sql, id, 'direct');
    await queue.renew();
    expect(await readOpenVerify(sql, id)).toMatchObject({ repair: true });
  });

  test('is repaired by an indexer, if the shield was killed', async () => {
    const { cluster, id } = await refusedBy('deferred');
    await sql.query(
      `UPDATE shields SET "expiresAt" = now() - interval '1 day' WHERE cluster = $1`,
      [cluster],
    );
    await sql.query(
      `UPDATE search_indexes SET mode = 'direct', "modeSetAt" = now() - interval '1 hour',
         "createdAt" = now() - interval '2 days' WHERE id = $1`,
      [id],
    );
    await repairAfterShields({ sql, cluster });
    expect(await readOpenVerify(sql, id)).toMatchObject({ repair: true });
  });

  test('is never one to an index that was always direct', async () => {
    const { id, queue } = await refusedBy('direct');
    await queue.renew();
    expect(await readOpenVerify(sql, id)).toBeUndefined();
  });
});

import pino from 'pino';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Server } from '../../server/engines/janusgraph/client/server.ts';
import { Servers } from '../../server/engines/janusgraph/client/servers.ts';
import { janusgraphSource } from '../../server/engines/janusgraph/indexes/source.ts';
import { Database } from '../../server/store/database.ts';
import {
  credentials,
  deleteDocuments,
  engineEnv,
  openSearch,
  serverFlags,
  servers,
} from '../support/janusgraph.ts';
import { AWKWARD, createMixedGraph, STORES, STRING_ID } from '../support/mixed-graph.ts';
import type { MixedGraph } from '../support/mixed-graph.ts';
import { runCli } from '../support/part.ts';
import { until } from '../support/until.ts';
import { startDatabase } from '../support/database.ts';
import type { TestDatabase } from '../support/database.ts';
import { removeFolder, scratchFolder } from '../support/scratch.ts';
import { startUp } from '../support/up.ts';
import type { Up } from '../support/up.ts';

async function start(...flags: string[]) {
  const env = { ...engineEnv, DATABASE_URL: database.url };
  return startUp(['--engine', 'janusgraph', ...serverFlags, '--data-dir', folder, ...flags], {
    env,
  });
}

const signal = new AbortController().signal;
const folder = scratchFolder();
let database: TestDatabase;
let graph: MixedGraph;
let up: Up;
/** What JanusGraph itself wrote, by index. */
const written: Record<string, Record<string, any>> = {};

const paramsOf = (index: string) => ({
  cluster: 'local',
  space: 'DEFAULT',
  name: graph.name,
  index,
});
const view = (index: string) => up.api.getIndex({ params: paramsOf(index) });
const cli = (...args: string[]) => runCli(['index', ...args, '--coordinator', up.url]);
const pathOf = (store: string, id: string) =>
  `/${graph.indexOf(store)}/_doc/${encodeURIComponent(id)}`;

async function check(verb: 'verify' | 'repair', index: string) {
  await up.api[`${verb}Index`]({ params: paramsOf(index) });
  const { verify } = await until(`the ${verb} of ${index} is done`, async () => {
    const now = await view(index);
    return now.verify?.state === 'done' && now.backlog === 0 ? now : undefined;
  });
  return verify!.examples.map(({ kind, element }) => `${kind} ${element}`).sort();
}

/** JanusGraph writes the values of a list or a set in no lasting order. */
function unordered(documents: Record<string, any>) {
  return Object.entries(documents)
    .map(([id, fields]) => [
      id,
      Object.fromEntries(
        Object.entries<any>(fields).map(([name, value]) => [
          name,
          /_(list|set)/.test(name)
            ? value.map((one: unknown) => JSON.stringify(one)).sort()
            : value,
        ]),
      ),
    ])
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

const called = (name: string) =>
  Object.keys(written.people).find((id) => written.people[id].called === name)!;

beforeAll(async () => {
  [database, graph] = await Promise.all([startDatabase(), createMixedGraph()]);
  for (const store of STORES) written[store] = await graph.documents(store);
  up = await start('--observe');
  await until('the indexes are known', () => Promise.all(STORES.map(view)), 90_000);
});

afterAll(async () => {
  await up?.stop();
  await Promise.all([graph?.drop(), database?.stop()]);
  removeFolder(folder);
});

describe('while observing', () => {
  test('the mixed indexes of an adopted graph are listed, and what JanusGraph wrote has no drift', async () => {
    expect(await Promise.all(['people', 'links', 'origins'].map(view))).toMatchObject([
      {
        backend: 'engine',
        on: 'vertices',
        label: 'person',
        properties: ['name'],
        refusal: null,
        fill: null,
      },
      { on: 'edges', label: 'knows', properties: ['weight'] },
      { on: 'properties', label: null, properties: ['origin'] },
    ]);
    // Removing values leaves empty lists and an empty document, and adding one changes a set's order.
    await graph.run(`
      def v = graph.addVertex(T.id, 'emptied'); v.property('int_list', 1); graph.tx().commit()
      g.V('emptied').properties().drop().iterate()`);
    const { code, stdout, stderr } = await cli('verify', graph.name);
    expect({ code, stderr }, stdout).toEqual({ code: 0, stderr: '' });
    expect((await graph.documents('everything')).Semptied).toEqual({ int_list: [] });
  });

  test.each([7, 5000])('a sweep in pages of %d gives what reading by id does', async (limit) => {
    const sql = new Database({ url: database.url, log: pino({ enabled: false }) });
    const known = new Servers(sql, 'local', credentials);
    onTestFinished(() => (known.close(), sql.close()));
    const source = janusgraphSource(known);
    const texts = (documents) => documents.map((one) => one?.json ?? null);
    for (const { definition } of await source.list(graph.name, signal)) {
      const first = await source.sweep(definition, { limit }, signal);
      expect(first !== undefined).toBe(definition.on === 'vertices');
      if (!first) continue;
      const pages = [first];
      for (let after; (after = pages.at(-1)!.next);)
        pages.push((await source.sweep(definition, { limit, after }, signal))!);
      const { ids } = await source.scan(definition, { limit: 5000 }, signal);
      expect(ids.length).toBeGreaterThan(300);
      expect(pages.flatMap((page) => page.ids)).toEqual(ids);
      expect(pages.flatMap((page) => texts(page.wanted))).toEqual(
        texts(await source.read(definition, ids, signal)),
      );
    }
  });

  test('damage of all three kinds is reported exactly, and nothing is written', async () => {
    const [edge, otherEdge] = Object.keys(written.links);
    const damage = [
      ['DELETE', pathOf('people', called('p100'))],
      ['PUT', pathOf('people', called('p101')), { called: 'someone else' }],
      ...['zzzk', 'Sgone', 'not an id!', '0'].map((id) => [
        'PUT',
        pathOf('people', id),
        { called: 'x' },
      ]),
      ['DELETE', pathOf('links', edge)],
      ['PUT', pathOf('links', otherEdge), { weight: -1 }],
      ['PUT', pathOf('links', `zz${edge}`), { weight: 1 }],
    ] as [string, string, object?][];
    for (const call of damage) await openSearch(...call);
    const before = await graph.documents('people');

    expect(await Promise.all([check('verify', 'people'), check('verify', 'links')])).toEqual([
      [
        `missing ${called('p100')}`,
        'orphaned 0',
        'orphaned Sgone',
        'orphaned not an id!',
        'orphaned zzzk',
        `stale ${called('p101')}`,
      ],
      [`missing ${edge}`, `orphaned zz${edge}`, `stale ${otherEdge}`],
    ]);
    expect((await cli('repair', graph.name, 'people')).stderr).toMatch(/observ/);
    expect(await graph.documents('people')).toEqual(before);
    const { body } = await openSearch('GET', `/${graph.indexOf('people')}/_alias`);
    expect(Object.keys(body[graph.indexOf('people')].aliases)).toEqual([graph.name]);
  });
});

describe('while managing', () => {
  beforeAll(async () => {
    await up.stop();
    up = await start();
  });

  test('a repair mends all three kinds', async () => {
    const found = await Promise.all([check('repair', 'people'), check('repair', 'links')]);
    expect(found.map(({ length }) => length)).toEqual([6, 3]);
    for (const store of ['people', 'links'])
      expect(await graph.documents(store)).toEqual(written[store]);
  });

  test('our documents equal those that JanusGraph wrote, and its queries find them', async () => {
    for (const store of STORES) {
      await deleteDocuments(graph.indexOf(store), '*');
      expect(await graph.documents(store)).toEqual({});
    }
    await Promise.all(STORES.map((store) => check('repair', store)));
    for (const store of STORES)
      expect(unordered(await graph.documents(store))).toEqual(unordered(written[store]));
    expect(STORES.map((store) => Object.keys(written[store]).length)).toEqual([302, 302, 122, 2]);
    expect(written.everything[`S${STRING_ID}`]).toMatchObject({
      text_single: AWKWARD,
      both_single__STRING: 'Quick Fox',
      long_single: '#9223372036854775806',
    });

    // A query that no index can answer is refused, so none of these scans the graph.
    const found = await graph.run(
      `def count = { t -> if (!t.clone().profile().next().toString().contains('index_impl=search')) throw new Exception("no index for \${t}"); t.count().next() }
       [count(g.V().has('text_list', Text.textContains('fox'))), count(g.V().has('exact_set', input.awkward)),
        count(g.V().has('both_single', Text.textPrefix('Quick F'))), count(g.V().has('long_single', P.gt(Long.MAX_VALUE - 2))),
        count(g.V().has('date_single', P.gt(new Date(1700000000122L)))), count(g.V().has('int_single', P.between(100, 110))),
        count(g.V().has('point_single', Geo.geoWithin(Geoshape.circle(52.5, 13.4, 5)))),
        count(g.V().has('shape_set', Geo.geoIntersect(Geoshape.box(39, 39, 41, 41)))),
        count(g.E().hasLabel('knows').has('weight', P.gte(1000L))),
        graph.indexQuery('origins', 'p.origin:census').propertyTotals()]`,
      { awkward: AWKWARD },
    );
    expect(found).toEqual([2, 2, 2, 2, 2, 10, 2, 1, 2, 2]);
  });

  test('a long that differs in its last digit is stale, and the order of a set is not', async () => {
    const change = (source: string) =>
      openSearch('POST', pathOf('everything', `S${STRING_ID}`).replace('_doc', '_update'), {
        script: { source },
      });
    await change(
      'Collections.reverse(ctx._source.text_set); Collections.reverse(ctx._source.point_list)',
    );
    expect(await check('verify', 'everything')).toEqual([]);
    await change('ctx._source.long_single += 1');
    expect(await check('repair', 'everything')).toEqual([`stale S${STRING_ID}`]);
  });

  test('a graph that is being written shows no drift', async () => {
    let writing = true;
    const writer = (async () => {
      for (let round = 0; writing; round++)
        await graph.run(
          `(200..<220).each { g.V(graph.getIDManager().toVertexId(it)).property('name', 'r' + input.round).iterate() }
           g.V('n' + (input.round - 3)).drop().iterate()
           graph.addVertex(T.id, 'n' + input.round, T.label, 'person', 'name', 'new')`,
          { round },
        );
    })();
    try {
      for (let run = 0; run < 2; run++) expect(await check('verify', 'people')).toEqual([]);
    } finally {
      writing = false;
      await writer;
    }
  });

  test("a server's database cache never answers for the graph", async () => {
    const server = new Server({ url: servers[1].url, credentials });
    const source = janusgraphSource({
      run: (_: string, ...call: Parameters<Server['run']>) => server.run(...call),
    } as any);
    const { definition } = (await source.list(graph.name, signal)).find(
      (one) => one.definition.engine.store === 'people',
    )!;
    const read = async () => (await source.read(definition, [called('p300')], signal))[0];
    expect(await read()).toMatchObject({ json: '{"called":"p300"}' });
    await graph.run(
      `g.V(graph.getIDManager().toVertexId(300)).property('name', 'renamed').iterate(); null`,
    );
    expect(await read()).toMatchObject({ json: '{"called":"renamed"}' });
    server.close();
  });

  test('an element that the index will not take blocks no other', async () => {
    await graph.run(`
      graph.addVertex(T.id, 'nan', 'double_single', Double.NaN)
      graph.addVertex(T.id, 'far', 'instant_single', java.time.Instant.ofEpochSecond(1L << 54))
      graph.addVertex(T.id, 'fine', 'int_single', 1); null`);
    expect(await check('repair', 'everything')).toEqual([
      'missing Sfar',
      'missing Sfine',
      'missing Snan',
    ]);
    const { items } = await up.api.listDeadLetters({ params: paramsOf('everything'), query: {} });
    expect(Object.fromEntries(items.map(({ element, reason }) => [element, reason]))).toEqual({
      Sfar: expect.stringMatching(/could not be read/),
      Snan: expect.stringMatching(/double_single/),
    });
    expect((await graph.documents('everything')).Sfine).toEqual({ int_single: '#1' });
  });

  test('a deleted index is not brought back by our writes while it is paused, and is then rebuilt', async () => {
    const [index, params] = [`/${graph.indexOf('origins')}`, paramsOf('origins')];
    await up.api.pauseIndex({ params });
    await openSearch('DELETE', index);
    await expect
      .poll(() => view('origins'))
      .toMatchObject({
        state: 'failing',
        refusal: { message: expect.stringMatching(/missing from OpenSearch/) },
      });
    expect((await openSearch('GET', index)).status).toBe(404);

    await up.api.resumeIndex({ params });
    await until(
      'it has no refusal and no fill',
      async () => {
        const { refusal, fill } = await view('origins');
        return !refusal && !fill;
      },
      60_000,
    );
    expect(await graph.documents('origins')).toEqual(written.origins);
  });

  test('an index that is added to a graph with data is filled', async () => {
    const params = { cluster: 'local', space: 'DEFAULT', name: graph.name };
    const covered = await graph.run(`g.V().filter(__.values('int_single')).count().next()`);
    await up.api.changeSchema({
      query: { timeout: '2m' },
      params,
      body: { schema: { search: { ages: { on: 'vertices', properties: ['int_single'] } } } },
    });
    await expect
      .poll(async () => Object.keys(await graph.documents('ages')).length, { timeout: 90_000 })
      .toBe(covered);
    await expect.poll(() => view('ages')).toMatchObject({ fill: null, backlog: 0 });
    // JanusGraph's reindex would give the same documents, so the fill shows only in the items that it confirmed.
    const [{ done }] = await database.query(`SELECT done::int FROM search_indexes WHERE id = $1`, [
      (await view('ages')).uid,
    ]);
    expect(done).toBeGreaterThanOrEqual(covered);
  });

  test('two indexes with one name in OpenSearch are both left alone', async () => {
    await graph.run(`
      def m = graph.openManagement()
      m.buildIndex('PEOPLE', Vertex).addKey(m.makePropertyKey('other').dataType(String).make()).buildMixedIndex('search')
      m.commit()
      graph.addVertex(T.id, 'theirs', 'other', 'kept'); null`);
    for (const [index, other] of [
      ['people', 'PEOPLE'],
      ['PEOPLE', 'people'],
    ]) {
      await expect
        .poll(async () => (await view(index)).refusal?.message, { timeout: 60_000 })
        .toContain(`is also the index "${other}"`);
      await expect(up.api.repairIndex({ params: paramsOf(index) })).rejects.toThrow(
        /leaves it alone/,
      );
      const { code, stdout, stderr } = await cli('repair', graph.name, index);
      expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/leaves it alone/)]);
    }
    expect((await graph.documents('people')).Stheirs).toEqual({ other: 'kept' });
  });
});

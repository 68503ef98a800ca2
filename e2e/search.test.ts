import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { GraphSpec } from '../server/contract/schema/spec.ts';
import type { Sql } from '../server/store/database.ts';
import { PostgresBackend } from '../server/search/postgres/postgres.ts';
import { claimWork } from '../server/store/index-work/claim.ts';
import { retryDeadLetters, setMode, setPaused } from '../server/store/index-work/controls.ts';
import { acknowledge, bury } from '../server/store/index-work/settle.ts';
import { indexShape } from '../server/store/index-work/shape.ts';
import { indexStatuses, listDeadLetters } from '../server/store/index-work/status.ts';
import { requestVerify } from '../server/store/index-work/verifies.ts';
import { edgePath, graphOn, knows, person, vertexPath } from './support/builtin.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { http } from './support/http.ts';
import { until } from './support/until.ts';

const MAX_BACKLOG = 50;
const PEOPLE = { on: 'vertices' as const, label: 'person', properties: ['name', 'age', 'city'] };
const TIES = { on: 'edges' as const, properties: ['since'] };
const { signal } = new AbortController();

let cluster: Cluster;
let sql: Sql;
let backend: PostgresBackend;

beforeAll(async () => {
  cluster = await startCluster({ servers: 0 });
  sql = cluster.database as Sql;
  backend = new PostgresBackend(sql);
  await Promise.all([
    cluster.addServer({ flags: ['--index-wait', '1m'] }),
    cluster.addIndexer({ flags: ['--poll', '30ms', '--batch', 20, '--recheck', '200ms'] }),
  ]);
  await cluster.addServer({ flags: ['--index-wait', '100ms', '--max-backlog', MAX_BACKLOG] });
});
afterAll(() => cluster.stop());

async function createGraph(
  name: string,
  spec: GraphSpec = { schema: { search: { people: PEOPLE } } },
) {
  const params = cluster.graph(name);
  const { uid } = await cluster.api.createGraph({ params, body: { template: 'social', ...spec } });
  const graph = graphOn(cluster.servers[0], name);
  const status = async (index = 'people') =>
    (await indexStatuses(sql, { graph: uid, name: index }))[0];
  const settled = (index = 'people') =>
    until(`${name}.${index} is settled`, async () => {
      const now = await status(index);
      return now.phase === 'ready' && now.backlog === 0 ? now : undefined;
    });
  for (const index of Object.keys(spec.schema?.search ?? {})) await settled(index);
  return {
    ...graph,
    /** Through the server that has short bounds. */
    strict: graphOn(cluster.servers[1], name),
    status,
    settled,
    patch: (schema: object) => http('PATCH', `${cluster.graphUrl(name)}/schema`, { schema }),
    async names(query: Record<string, unknown> = {}, index = 'people') {
      const { status, body } = await graph.get(`/search/${index}`, {
        limit: 1000,
        timeout: '1m',
        ...query,
      });
      expect(status, body.message).toBe(200);
      return body.vertices.map((vertex: any) => vertex.properties.name);
    },
    /** What the backend itself holds. The route leaves out documents whose element is gone. */
    documents: async (index = 'people') =>
      (await backend.scan((await status(index)).id, { limit: 1000 }, signal)).ids,
    async verify(repair: boolean) {
      const id = await requestVerify(sql, (await status()).id, repair);
      return until('the verify ends', async () => {
        const { verify } = await status();
        return verify?.id === id && verify.state === 'done' ? verify : undefined;
      });
    },
  };
}

const deferred = { schema: { search: { people: PEOPLE } }, index: { mode: 'deferred' as const } };
const crowd = (count: number, from = 0) =>
  Array.from({ length: count }, (_, place) => person(`p${from + place}`, { age: place }));
const tokenOf = (answer: { headers: Headers }) => answer.headers.get('x-graphwarden-write-token');
const workOf = (index: string) =>
  sql.query<any>('SELECT * FROM index_work WHERE index = $1', [index]);

describe('search', () => {
  let graph: Awaited<ReturnType<typeof createGraph>>;
  beforeAll(async () => {
    graph = await createGraph('kinds', {
      schema: {
        properties: {
          born: 'date',
          views: 'long',
          score: 'double',
          tags: { type: 'text', cardinality: 'set' },
        },
        vertices: {
          person: { properties: ['born', 'views', 'score', 'tags'] },
          pet: { properties: ['name'], key: ['name'] },
        },
        search: {
          people: {
            ...PEOPLE,
            properties: [...PEOPLE.properties, 'born', 'views', 'score', 'tags'],
          },
          named: { on: 'vertices', properties: ['name'] },
        },
      },
    });
    const vertices = [
      person('Ada Lovelace', {
        age: 36,
        city: 'London',
        born: '1815-12-10',
        tags: ['maths'],
        views: 'ODD',
      }),
      person('Alan Turing', {
        age: 41,
        city: 'New London',
        born: '1912-06-23',
        score: 1e21,
        views: 'EVEN',
      }),
      person('Jack London', { age: 40, city: 'Oakland', tags: ['books', 'dogs'] }),
      { label: 'pet', properties: { name: 'London' } },
    ];
    const body = JSON.stringify(vertices)
      .replace('"ODD"', '9007199254740993')
      .replace('"EVEN"', '9007199254740992');
    expect((await graph.post('/graph/vertices/batch', body)).status).toBe(201);
  });

  test.each([
    [{ text: 'london' }, ['Ada Lovelace', 'Alan Turing', 'Jack London']],
    [{ text: 'london', fields: 'name' }, ['Jack London']],
    [{ text: 'london ada' }, ['Ada Lovelace']],
    [{ text: "'); DROP TABLE --" }, []],
    [{ where: { city: 'London' } }, ['Ada Lovelace']],
    [{ where: { tags: 'dogs' } }, ['Jack London']],
    [{ where: { age: { gt: 36, lte: 41 } } }, ['Alan Turing', 'Jack London']],
    [{ where: { born: { lt: '1900-01-01' } } }, ['Ada Lovelace']],
    [{ where: '{"views":9007199254740993}' }, ['Ada Lovelace']],
    [{ where: { score: { gte: 1e20 } } }, ['Alan Turing']],
    [{ text: 'london', where: { age: 41 } }, ['Alan Turing']],
  ])('finds a direct write at once by %j', async (query, names) => {
    expect((await graph.names(query)).sort()).toEqual(names);
  });

  test('covers every label unless one is named, and pages', async () => {
    const seen: string[] = [];
    for (let page = ''; page !== null;) {
      const { body } = await graph.get('/search/named', { limit: 3, page });
      seen.push(body.vertices.map((vertex: any) => vertex.label).join());
      page = body.page;
    }
    expect(seen).toEqual(['person,person,person', 'pet']);
  });

  test.each([
    [{ where: '{' }, 'where'],
    [{ where: [] }, 'where'],
    [{ where: { since: 1 } }, "names 'since'"],
    [{ where: { age: 'old' } }, 'where.age'],
    [{ where: { age: { near: 1 } } }, 'where.age'],
    [{ where: { age: { gt: 1, gte: 2 } } }, 'both gt and gte'],
    [{ where: { city: { gt: 'a' } } }, 'where.city'],
    [{ text: 'a', fields: 'age' }, 'not text'],
    [{ fields: 'name' }, 'beside text'],
    [{ limit: 0 }, 'limit'],
    [{ page: 'nonsense' }, 'cursor'],
    [{ token: 10 ** 15 }, 'token'],
    [{ timeout: '2h' }, 'timeout'],
    [{ sort: 'age' }, 'sort'],
  ])('refuses %j', async (query, words) => {
    expect(await graph.get('/search/people', query)).toMatchObject({
      status: 400,
      body: { message: expect.stringContaining(words) },
    });
  });

  test('refuses an unknown index, a bad definition, and the removal of what an index uses', async () => {
    expect((await graph.get('/search/constructor')).status).toBe(404);
    const bad = await graph.patch({ search: { bad: { ...TIES, label: 'person' } } });
    expect(bad).toMatchObject({
      status: 400,
      body: { errors: [{ field: 'schema.search.bad.label' }] },
    });
    await graph.delete('/schema/edgelabels/knows');
    expect((await graph.delete('/schema/vertexlabels/person')).body.message).toContain(
      "the search index 'people' still uses it",
    );
  });

  test('refuses a backend that the servers lack, and leaves no graph', async () => {
    const answer = await http('PUT', cluster.graphUrl('elsewhere'), {
      index: { backend: 'opensearch' },
    });
    expect(answer).toMatchObject({
      status: 422,
      body: { detail: expect.stringContaining('index.backend') },
    });
    expect((await http('GET', cluster.graphUrl('elsewhere'))).status).toBe(404);
  });
});

test('every kind of change reaches the index', async () => {
  const graph = await createGraph('changes', {
    schema: { search: { people: { ...PEOPLE, properties: ['city'] }, ties: TIES } },
  });
  const ties = (from: string, ...to: string[]) =>
    graph.post(
      '/graph/edges/batch',
      to.map((one) => knows(from, one, { since: 1 })),
    );
  await graph.post(
    '/graph/vertices/batch',
    [...'abcd'].map((name) => person(name, { city: 'Rome' })),
  );
  const [ab, , ad] = (await ties('a', 'b', 'c', 'd')).body;
  await ties('c', 'b');

  await graph.put(`${vertexPath('1:a')}?action=append`, { properties: { city: 'Oslo' } });
  await graph.put('/graph/vertices/batch', {
    vertices: [person('d', { city: 'Oslo' })],
    update_strategies: { city: 'OVERRIDE' },
  });
  expect(await graph.names({ text: 'oslo' })).toEqual(['a', 'd']);
  await graph.put(`${vertexPath('1:b')}?action=eliminate`, { properties: { city: 'Rome' } });
  await graph.delete(vertexPath('1:c'));
  expect([await graph.documents(), await graph.documents('ties')]).toEqual([
    ['S1:a', 'S1:d'],
    [ab, ad],
  ]);
  await graph.delete(edgePath(ab));
  expect((await graph.get('/search/ties', { where: { since: 1 } })).body.edges).toMatchObject([
    { id: ad, inV: '1:d' },
  ]);

  await graph.delete('/schema/edgelabels/knows');
  expect(await graph.documents('ties')).toEqual([]);
  await graph.delete("/clear?confirm_message=I'm sure to delete all data");
  expect(await graph.documents()).toEqual([]);
});

test('a deferred write returns while the index is paused, and its token can be waited on', async () => {
  const graph = await createGraph('paused', deferred);
  const { id } = await graph.status();
  await setPaused(sql, id, true);
  await graph.post('/graph/vertices', person('a', { city: 'Rome' }));
  const written = await graph.post('/graph/vertices', person('a', { city: 'Oslo' }));
  const token = tokenOf(written);
  expect([written.status, (await graph.status()).backlog]).toEqual([201, 1]);
  expect(await graph.names()).toEqual([]);
  expect(await graph.get('/search/people', { token, timeout: '50ms' })).toMatchObject({
    status: 504,
    body: { message: expect.stringContaining('is paused') },
  });

  const rolledBack = await graph.post('/graph/vertices/batch', [
    person('b'),
    person('c', { age: 'old' }),
  ]);
  expect([rolledBack.status, tokenOf(rolledBack), (await workOf(id)).length]).toEqual([
    400,
    null,
    1,
  ]);
  expect(await graph.verify(false)).toMatchObject({ checked: 1, missing: 0 });

  const waiting = graph.names({ text: 'oslo', token });
  await setPaused(sql, id, false);
  expect(await waiting).toEqual(['a']);
});

test('a token is met while its element keeps changing', async () => {
  const graph = await createGraph('hot', deferred);
  let hot = true;
  const writers = [0, 1].map(async () => {
    for (let age = 0; hot; age++) await graph.post('/graph/vertices', person('a', { age }));
  });
  try {
    for (let round = 0; round < 3; round++) {
      const token = tokenOf(await graph.post('/graph/vertices', person('a')));
      expect(await graph.names({ token })).toEqual(['a']);
    }
  } finally {
    hot = false;
    await Promise.all(writers);
  }
  await graph.settled();
  expect(await graph.verify(false)).toMatchObject({ checked: 1, missing: 0, stale: 0 });
});

test('past the backlog, a write is refused before its commit and leaves no work', async () => {
  const graph = await createGraph('full', deferred);
  const { id } = await graph.status();
  await setPaused(sql, id, true);
  expect((await graph.strict.post('/graph/vertices/batch', crowd(MAX_BACKLOG - 1))).status).toBe(
    201,
  );
  expect((await graph.strict.post('/graph/vertices', person('last'))).status).toBe(201);
  const refused = await graph.strict.post('/graph/vertices', person('late'));
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
  expect(refused.body.message).toContain(`'people' has a backlog of ${MAX_BACKLOG}`);
  expect((await graph.get(vertexPath('1:late'))).status).toBe(404);
  expect(await workOf(id)).toHaveLength(MAX_BACKLOG);

  await setPaused(sql, id, false);
  await graph.settled();
  expect((await graph.strict.post('/graph/vertices', person('late'))).status).toBe(201);
});

test('documents too large to read at once are written in several batches', async () => {
  const graph = await createGraph('large');
  const city = `Rome${' '.repeat(800_000)}`;
  await graph.post(
    '/graph/vertices/batch',
    [...'abcde'].map((name) => person(name, { city })),
  );
  expect(await graph.names({ text: 'rome' })).toEqual([...'abcde']);
  expect(await graph.verify(false)).toMatchObject({ checked: 5, examples: [] });
});

test('a graph without a search index makes no work', async () => {
  const graph = await createGraph('plain', {});
  const written = await graph.post('/graph/vertices', person('a'));
  expect([written.status, tokenOf(written)]).toEqual([201, null]);
  expect((await graph.get('/schema')).body).not.toHaveProperty('searchindexes');
});

test('verify finds each kind of damage, and repair mends it', async () => {
  const graph = await createGraph('damaged');
  await graph.post('/graph/vertices/batch', crowd(5));
  const index = await graph.status();
  const [{ version }] = await sql.query<any>(
    'SELECT version::float8 + 1 AS version FROM search_indexes WHERE id = $1',
    [index.id],
  );
  const damage = [
    { id: 'S1:p1', version, document: null },
    { id: 'S1:p2', version, document: [['p2'], [99], []] },
    { id: 'S1:ghost', version, document: [['ghost'], [], []] },
  ];
  await backend.write(indexShape(index), damage, signal);

  const found = {
    missing: 1,
    stale: 1,
    orphaned: 1,
    examples: [
      { element: 'S1:ghost', kind: 'orphaned' },
      { element: 'S1:p1', kind: 'missing' },
      { element: 'S1:p2', kind: 'stale' },
    ],
  };
  expect(await graph.verify(false)).toMatchObject(found);
  expect(await graph.verify(true)).toMatchObject(found);
  await graph.settled();
  expect(await graph.documents()).toEqual([0, 1, 2, 3, 4].map((place) => `S1:p${place}`));
  expect(await graph.names({ where: { age: 2 } })).toEqual(['p2']);
  expect(await graph.verify(false)).toMatchObject({ checked: 5, examples: [] });
});

test('an index that has gone missing is rebuilt, whether a write or a search finds it so', async () => {
  const graph = await createGraph('vanished');
  await graph.post('/graph/vertices/batch', crowd(3));
  const { id } = await graph.status();
  await backend.drop(id, signal);
  expect((await graph.post('/graph/vertices', person('new'))).status).toBe(201);
  await graph.settled();
  expect(await graph.names()).toHaveLength(4);

  await backend.drop(id, signal);
  expect((await graph.get('/search/people')).status).toBe(503);
  expect(await graph.settled()).toMatchObject({
    build: 3,
    lastError: expect.stringContaining('missing'),
  });
  expect(await graph.names()).toHaveLength(4);
});

test('a changed or dropped index, and a dropped graph, leave no documents and no work', async () => {
  const graph = await createGraph('dropped', {
    ...deferred,
    schema: { search: { people: PEOPLE, other: PEOPLE, last: PEOPLE } },
  });
  await graph.names({
    token: tokenOf(await graph.post('/graph/vertices', person('a', { city: 'Rome' }))),
  });
  const [people, other, last] = await Promise.all(['people', 'other', 'last'].map(graph.status));
  for (const { id } of [other, last]) await setPaused(sql, id, true);
  await graph.post('/graph/vertices', person('b'));
  const untilGone = async (index: typeof people) => {
    await until(
      'it is purged',
      async () =>
        (await sql.query('SELECT FROM search_indexes WHERE id = $1', [index.id])).length === 0,
    );
    expect(await workOf(index.id)).toEqual([]);
    const late = [{ id: 'S1:a', version: Number.MAX_SAFE_INTEGER, document: [['a'], [], []] }];
    expect(await backend.write(indexShape(index), late, signal)).toEqual([{ result: 'missing' }]);
  };

  const changed = await graph.patch({
    search: { people: { ...PEOPLE, properties: ['city'] }, other: null },
  });
  expect(Object.keys(changed.body.schema.search).sort()).toEqual(['last', 'people']);
  expect(await graph.settled()).toMatchObject({ mode: 'deferred' });
  expect([await graph.documents(), (await graph.status('last')).id]).toEqual([['S1:a'], last.id]);
  expect((await graph.get('/search/other')).status).toBe(404);
  await Promise.all([untilGone(people), untilGone(other)]);
  await graph.drop();
  await untilGone(last);
});

test('the indexer serves its health and metrics', async () => {
  const { url } = cluster.indexers[0];
  expect((await http('GET', `${url}/readyz`)).status).toBe(200);
  expect((await http('GET', `${url}/metrics`)).body).toMatch(
    /^graphwarden_indexer_items_total\{backend="postgres",result="done"\} [1-9]/m,
  );
});

describe('with the indexer stopped', () => {
  let graph: Awaited<ReturnType<typeof createGraph>>;
  let id: string;
  const claim = async (leaseMs = 60_000) =>
    (await claimWork(sql, id, { limit: 10, leaseMs, recheckMs: 0 }))!;
  beforeAll(async () => {
    graph = await createGraph('alone');
    ({ id } = await graph.status());
    await cluster.indexers[0].stop();
  });

  test('a direct write says that it is committed and not yet searchable', async () => {
    const written = await graph.strict.post('/graph/vertices', person('a'));
    expect([written.status, written.body.id]).toEqual([202, '1:a']);
    expect(written.headers.get('x-graphwarden-notice')).toContain(
      "Committed, and not yet searchable: the index 'people' did not catch up within 100ms",
    );
    expect((await graph.get(vertexPath('1:a'))).status).toBe(200);
    expect(await graph.status()).toMatchObject({ backlog: 1, indexers: 0 });
  });

  // From here on the test plays an indexer, to stop between its steps.
  test('a row stays if its element changed after the claim, under the newer token', async () => {
    await setMode(sql, id, 'deferred');
    const first = await claim();
    const token = tokenOf(await graph.post('/graph/vertices', person('a', { age: 1 })));
    expect(await claim()).toBeUndefined();
    expect(await acknowledge(sql, first)).toBe(1);
    expect(await workOf(id)).toMatchObject([{ element: 'S1:a', token }]);
    await acknowledge(sql, await claim());
    expect(await workOf(id)).toEqual([]);
  });

  test('versions rise after a restore, and when the clock is behind', async () => {
    const versionAfter = async (stored: number) => {
      await graph.post('/graph/vertices', person('a'));
      await sql.query('UPDATE search_indexes SET version = $2 WHERE id = $1', [id, stored]);
      const taken = await claim();
      await acknowledge(sql, taken);
      return taken.version;
    };
    const before = await versionAfter(0);
    expect(await versionAfter(0)).toBeGreaterThan(before);
    expect(await versionAfter(before + 10 ** 10)).toBe(before + 10 ** 10 + 1);
  });

  test('a dead letter is kept, told to a direct writer, and can be retried', async () => {
    await setMode(sql, id, 'direct');
    const writing = graph.post('/graph/vertices', person('bad'));
    await bury(sql, await until('it is queued', () => claim()), new Map([['S1:bad', 'too odd\n']]));
    expect((await writing).headers.get('x-graphwarden-notice')).toContain('dead letter: too odd');
    expect(await listDeadLetters(sql, id, { limit: 10 })).toMatchObject([
      { element: 'S1:bad', reason: 'too odd\n' },
    ]);
    expect(await claim()).toBeUndefined();
    expect(await retryDeadLetters(sql, id)).toBe(1);
    expect(await graph.status()).toMatchObject({ backlog: 1, deadLetters: 0 });
  });

  test('an expired claim settles nothing, and its items are written once more', async () => {
    const [expired, taken] = [await claim(0), await claim()];
    expect([await acknowledge(sql, expired), await acknowledge(sql, taken)]).toEqual([0, 1]);
    expect([(await graph.status()).backlog, await graph.documents()]).toEqual([0, []]);
    await cluster.indexers[0].start();
    await until('the recheck is done', async () => (await workOf(id)).length === 0);
    expect(await graph.documents()).toEqual(['S1:bad']);
  });
});

test('a fill stays near the drain, and goes on after a restart', async () => {
  const graph = await createGraph('filled', {});
  await graph.post('/graph/vertices/batch', crowd(400));
  const [indexer] = cluster.indexers;
  await indexer.stop();
  await graph.patch({ search: { people: PEOPLE } });
  const { id } = await graph.status();
  // Claims that nobody settles hold the fill back, as a slow index would.
  await sql.query(
    `INSERT INTO index_work (index, element, state, token, "heldUntil")
     SELECT $1, 'held' || n, 1, 1, 'infinity' FROM generate_series(1, 79) n`,
    [id],
  );
  await indexer.start();
  await until('the fill begins', async () => (await graph.status()).fillScanned > 0);
  await setPaused(sql, id, true);
  await indexer.stop();
  expect((await graph.get('/search/people')).body.complete).toBe(false);
  const stopped = await graph.status();
  expect(stopped).toMatchObject({ phase: 'filling', fillTotal: 400 });
  expect(stopped.backlog).toBeLessThan(100);

  await sql.query(`DELETE FROM index_work WHERE index = $1 AND element LIKE 'held%'`, [id]);
  await setPaused(sql, id, false);
  await indexer.start();
  expect(await graph.settled()).toMatchObject({ build: 1, fillScanned: 400 });
  expect(await graph.documents()).toHaveLength(400);
  expect((await graph.get('/search/people')).body.complete).toBe(true);
});

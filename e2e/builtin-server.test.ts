import { once } from 'node:events';
import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { edgePath, graphOn, knows, person, vertexPath } from './support/builtin.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { http } from './support/http.ts';
import { scrape } from './support/metrics.ts';
import { until } from './support/until.ts';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster({ servers: 2 });
});
afterAll(() => cluster?.stop());

const everywhere = (name: string) => cluster.servers.map((server) => graphOn(server, name));

async function create(name: string, body: any = { template: 'social' }) {
  const { uid } = await cluster.api.createGraph({ params: cluster.graph(name), body });
  const [a, b] = everywhere(name);
  return { uid, a, b };
}

async function rowsOf(uid: string) {
  const [{ count }] = await cluster.database.query(
    `SELECT (SELECT count(*) FROM data_vertices WHERE graph = $1) + (SELECT count(*) FROM data_edges WHERE graph = $1) AS count`,
    [uid],
  );
  return Number(count);
}

const ids = (elements: { id: unknown }[]) => elements.map(({ id }) => id);
const statuses = (answers: { status: number }[]) =>
  [...new Set(answers.map(({ status }) => status))].sort();
const range = (length: number) => Array.from({ length }, (_, place) => place);
const refusal = (status: number, message: string) => ({
  status,
  body: {
    exception: expect.stringMatching(/^class /),
    message: expect.stringContaining(message),
    cause: '',
  },
});

describe('schema', () => {
  test("changes have HugeGraph's shapes, and raise the generation", async () => {
    const { a, b } = await create('shapes', {});
    const key = await a.post('/schema/propertykeys', { name: 'name' });
    expect([key.status, key.body]).toEqual([
      202,
      {
        property_key: {
          id: 1,
          name: 'name',
          data_type: 'TEXT',
          cardinality: 'SINGLE',
          aggregate_type: 'NONE',
          write_type: 'OLTP',
          properties: [],
          status: 'CREATED',
          user_data: {},
        },
        task_id: 0,
      },
    ]);
    const label = {
      id: 1,
      nullable_keys: [],
      index_labels: [],
      status: 'CREATED',
      ttl: 0,
      enable_label_index: true,
      user_data: {},
    };
    const vertex = { name: 'v', properties: ['name'], primary_keys: ['name'] };
    const made = await b.post('/schema/vertexlabels', vertex);
    expect([made.status, made.body]).toEqual([
      201,
      { ...label, ...vertex, id_strategy: 'PRIMARY_KEY' },
    ]);
    const edge = { name: 'e', source_label: 'v', target_label: 'v' };
    await a.post('/schema/edgelabels', edge);
    expect((await b.get('/schema/edgelabels', { names: 'e' })).body).toEqual({
      edgelabels: [
        {
          ...label,
          ...edge,
          edgelabel_type: 'NORMAL',
          links: [{ v: 'v' }],
          frequency: 'SINGLE',
          sort_keys: [],
          properties: [],
        },
      ],
    });
    expect(await b.get('/schema/vertexlabels/no')).toMatchObject(
      refusal(404, "name 'no' does not exist"),
    );

    const current = () => cluster.api.getSchema({ params: cluster.graph('shapes') });
    await expect
      .poll(async () => (await current()).schema?.edges)
      .toEqual({ e: { from: 'v', to: 'v' } });
    const { generation } = await current();
    await a.put('/schema/vertexlabels/v?action=append', { name: 'v', user_data: { icon: 'x' } });
    await expect.poll(async () => (await current()).generation).toBeGreaterThan(generation);
  });

  test('changes made at once on two servers are all kept', async () => {
    const { a, b } = await create('busy');
    const answers = await Promise.all(
      range(12).map(async (n) => {
        const [server, name] = [n % 2 ? a : b, `p${n}`];
        await server.post('/schema/propertykeys', { name });
        return server.put('/schema/vertexlabels/person?action=append', {
          name: 'person',
          properties: [name],
          nullable_keys: [name],
        });
      }),
    );
    expect(statuses(answers)).toEqual([200]);
    expect((await a.get('/schema/vertexlabels/person')).body.properties).toHaveLength(15);
  });

  test('a label is deleted with its elements, amid writes of more', async () => {
    const { uid, a, b } = await create('labels', { schema: { vertices: { v: {} } } });
    const add = () => b.post('/graph/vertices', { label: 'v', properties: {} });
    await add();
    const writers = range(4).map(() =>
      until('a write is refused', async () => (await add()).status === 400),
    );
    expect(await a.delete('/schema/vertexlabels/v')).toMatchObject({
      status: 202,
      body: { task_id: 0 },
    });
    await Promise.all(writers);
    expect(await rowsOf(uid)).toBe(0);
  });
});

describe('vertices and edges', () => {
  test('are written, read, updated and deleted on any server', async () => {
    const { a, b } = await create('crud');
    const odd = 'a/b %?#"é😀';
    const vertex = {
      id: `1:${odd}`,
      label: 'person',
      type: 'vertex',
      properties: { name: odd, age: 1 },
    };
    const made = await a.post('/graph/vertices', person(odd, { age: 1 }));
    expect([made.status, made.body]).toEqual([201, vertex]);
    expect((await b.get(vertexPath(vertex.id))).body).toEqual(vertex);
    expect(
      (
        await a.post('/graph/vertices/batch', [
          person('x', { age: 1 }),
          person('x', { city: 'Oslo' }),
        ])
      ).body,
    ).toEqual(['1:x', '1:x']);
    expect(
      (await b.put(`${vertexPath('1:x')}?action=append`, { properties: { age: 2 } })).body
        .properties,
    ).toEqual({ name: 'x', city: 'Oslo', age: 2 });
    await a.put(`${vertexPath('1:x')}?action=eliminate`, { properties: { city: '' } });
    expect((await b.get(vertexPath('1:x'))).body.properties).toEqual({ name: 'x', age: 2 });

    const { body: edge } = await a.post('/graph/edges', knows(odd, 'x'));
    expect(edge).toEqual({
      ...knows(odd, 'x'),
      id: `S1:${odd}>1>1>>S1:x`,
      type: 'edge',
      outVLabel: 'person',
      inVLabel: 'person',
    });
    await b.put(`${edgePath(edge.id)}?action=append`, { properties: { since: 2020 } });
    expect((await a.get(edgePath(edge.id))).body).toEqual({ ...edge, properties: { since: 2020 } });
    expect((await b.delete(vertexPath('1:x'))).status).toBe(204);
    expect(await a.get(edgePath(edge.id))).toMatchObject(refusal(404, 'does not exist'));
    expect(await a.delete(vertexPath('1:x'))).toMatchObject(
      refusal(400, "No such vertex with id: '1:x'"),
    );
  });

  test('follow id strategies, cardinalities and sort keys, and longs keep their digits', async () => {
    const { a, b } = await create('kinds', {
      schema: {
        properties: {
          big: 'long',
          tags: { type: 'text', cardinality: 'set' },
          log: { type: 'int', cardinality: 'list' },
        },
        vertices: {
          n: { id: 'number', properties: ['big', 'tags', 'log'] },
          other: { id: 'number' },
          u: { id: 'uuid' },
          auto: {},
        },
        edges: { paid: { from: 'n', to: 'u', properties: ['big'], key: ['big'] } },
      },
    });
    const [max, uuid] = ['9223372036854775807', '01234567-89ab-cdef-0123-456789abcdef'];
    const text = async (path: string) => (await fetch(b.url + path)).text();
    await a.post(
      '/graph/vertices',
      `{"label":"n","id":${max},"properties":{"big":9007199254740993}}`,
    );
    const stored = `{"id":${max},"label":"n","type":"vertex","properties":{"big":9007199254740993}}`;
    expect(await text(`/graph/vertices/${max}`)).toBe(stored);
    expect(await text('/graph/vertices?properties={"big":9007199254740993}')).toBe(
      `{"vertices":[${stored}]}`,
    );
    expect(await text('/graph/vertices?properties={"big":9007199254740992}')).toBe(
      '{"vertices":[]}',
    );

    await a.post('/graph/vertices', {
      label: 'n',
      id: 1,
      properties: { tags: ['a', 'a'], log: [1] },
    });
    const grown = await a.put('/graph/vertices/1?action=append', {
      properties: { tags: ['a', 'b'], log: 1 },
    });
    expect(grown.body.properties).toEqual({ tags: ['a', 'b'], log: [1, 1] });
    for (const properties of [{ tags: 'b' }, { tags: ['b', 'a'] }, { log: 'P.contains(1)' }]) {
      expect(ids((await b.get('/graph/vertices', { properties })).body.vertices)).toEqual([1]);
    }
    expect(
      await a.post('/graph/vertices', { label: 'other', id: 1, properties: {} }),
    ).toMatchObject(refusal(400, 'another label'));

    const automatic = await a.post(
      '/graph/vertices/batch',
      range(2).map(() => ({ label: 'auto', properties: {} })),
    );
    expect(new Set(automatic.body.filter(Number.isSafeInteger)).size).toBe(2);
    await a.post('/graph/vertices', { label: 'u', id: uuid, properties: {} });
    expect((await b.get(`/graph/vertices/U"${uuid}"`)).body.id).toBe(uuid);
    await a.post(
      '/graph/edges/batch',
      [2, 1, 2].map((big) => ({ label: 'paid', outV: 1, inV: uuid, properties: { big } })),
    );
    expect(ids((await b.get('/graph/edges', { vertex_id: 1 })).body.edges)).toEqual([
      `L1>1>1>11>U${uuid}`,
      `L1>1>1>12>U${uuid}`,
    ]);
  });

  test('are merged by a batch update, which loses nothing to another', async () => {
    const { a, b } = await create('merged');
    const update_strategies = { age: 'SUM', city: 'OVERRIDE' };
    const merge = (server, ...vertices) =>
      server.put('/graph/vertices/batch', { vertices, update_strategies });
    await Promise.all(
      range(10).map((n) =>
        merge(n % 2 ? a : b, person('a', { age: 1, city: 'Oslo' }), person('a', { age: 2 })),
      ),
    );
    expect((await merge(a, person('a'))).body).toEqual({
      vertices: [{ ...person('a', { age: 30, city: 'Oslo' }), id: '1:a', type: 'vertex' }],
    });
    expect(await merge(a, person('a', { age: 2 ** 31 - 1 }))).toMatchObject(
      refusal(400, 'vertices.0.properties.age: must be'),
    );
    const edges = [3, 1, 2].map((since) => knows('a', 'a', { since }));
    const earliest = await b.put('/graph/edges/batch', {
      edges,
      update_strategies: { since: 'SMALLER' },
    });
    expect(earliest.body.edges).toMatchObject([knows('a', 'a', { since: 1 })]);
  });

  test('are paged and filtered', async () => {
    const { a, b } = await create('pages');
    await a.post(
      '/graph/vertices/batch',
      range(25).map((age) => person(`p${age}`, { age, city: age % 2 ? 'Oslo' : 'P.x' })),
    );
    const seen = [];
    for (let page = ''; page !== null;) {
      const { body } = await b.get('/graph/vertices', { label: 'person', limit: 10, page });
      seen.push(ids(body.vertices));
      // What a page gave may go without moving the pages after it.
      if (page === '') await a.delete(vertexPath('1:p0'));
      page = body.page;
    }
    expect(seen.map((page) => page.length)).toEqual([10, 10, 5]);
    expect(new Set(seen.flat()).size).toBe(25);

    const ages = async (properties: object, more = {}) =>
      (await b.get('/graph/vertices', { properties, ...more })).body.vertices
        .map((vertex) => vertex.properties.age)
        .sort((x, y) => x - y);
    expect(await ages({ city: 'Oslo', age: 'P.gt(19)' })).toEqual([21, 23]);
    expect(await ages({ age: 'P.between(9, 11)' })).toEqual([9, 10]);
    expect(await ages({ age: 'P.outside(2, 23)' })).toEqual([1, 24]);
    expect(await ages({ name: 'P.within("p3", "p4", "no")' })).toEqual([3, 4]);
    expect(await ages({ city: 'P.x' }, { keep_start_p: true, limit: -1 })).toHaveLength(12);
    expect(await ages({}, { offset: 20 })).toHaveLength(4);
  });

  test('lead to neighbours', async () => {
    const { a, b } = await create('near');
    await a.post(
      '/graph/vertices/batch',
      [...'abcde'].map((name) => person(name)),
    );
    await a.post(
      '/graph/edges/batch',
      ['ab', 'ac', 'bc', 'cd', 'ea', 'aa'].map(([from, to]) => knows(from, to)),
    );
    const reach = async (route: string, query: object) =>
      (await b.get(`/traversers/${route}`, { source: '"1:a"', ...query })).body.vertices
        .map((id) => id.slice(2))
        .join('');
    expect(await reach('kneighbor', { max_depth: 1 })).toBe('bce');
    expect(await reach('kneighbor', { max_depth: 9, direction: 'OUT', label: 'knows' })).toBe(
      'bcd',
    );
    expect(await reach('kneighbor', { max_depth: 2, limit: 2 })).toHaveLength(2);
    expect(await reach('kout', { max_depth: 2, direction: 'OUT' })).toBe('d');
    expect(await reach('kout', { max_depth: 2, direction: 'OUT', nearest: false })).toBe('cd');
    expect(await reach('kout', { max_depth: 3, direction: 'OUT' })).toBe('');
    expect(
      await b.get('/traversers/kout', { source: '"1:a"', max_depth: 2, capacity: 2 }),
    ).toMatchObject(refusal(400, 'more than 2 vertices'));
    const degrees = ['OUT', 'IN', 'BOTH'].map(
      async (direction) =>
        (await b.get('/graph/edges', { vertex_id: '"1:a"', direction })).body.edges.length,
    );
    expect(await Promise.all(degrees)).toEqual([3, 2, 4]);
  });

  test('lose no update, deadlock nowhere and leave no edge dangling when written at once', async () => {
    const { uid, a, b } = await create('race', {
      template: 'social',
      schema: {
        properties: { log: { type: 'int', cardinality: 'list' } },
        vertices: { person: { properties: ['log'] } },
      },
    });
    const names = range(12).map((n) => `p${n}`);
    const vertices = names.map((name) => person(name));
    const edges = names.flatMap((from) => names.map((to) => knows(from, to)));
    const dangling = `SELECT id FROM data_edges e WHERE graph = $1 AND EXISTS (
      SELECT FROM unnest(ARRAY[source, target]) side WHERE NOT EXISTS (SELECT FROM data_vertices v WHERE v.graph = $1 AND v.id = side))`;
    for (let round = 0; round < 10; round++) {
      const upserts = await Promise.all([
        a.post('/graph/vertices/batch', vertices),
        b.post('/graph/vertices/batch', vertices.toReversed()),
      ]);
      const links = [
        a.post('/graph/edges/batch', edges),
        b.post('/graph/edges/batch', edges.toReversed()),
      ];
      if (round % 2) await Promise.race(links);
      const deletes = names
        .slice(0, 4)
        .map((name, n) => (n % 2 ? a : b).delete(vertexPath(`1:${name}`)));
      expect(statuses([...upserts, ...(await Promise.all(deletes))])).toEqual([201, 204]);
      for (const { status } of await Promise.all(links)) expect([201, 400]).toContain(status);
      expect(await cluster.database.query(dangling, [uid])).toEqual([]);
    }
    await Promise.all(
      range(20).map((log) =>
        (log % 2 ? a : b).put(`${vertexPath('1:p9')}?action=append`, { properties: { log } }),
      ),
    );
    expect((await a.get(vertexPath('1:p9'))).body.properties.log.sort((x, y) => x - y)).toEqual(
      range(20),
    );
  });
});

describe('bad input', () => {
  let graph: Awaited<ReturnType<typeof create>>;
  beforeAll(async () => {
    graph = await create('strict');
    await graph.a.post('/graph/vertices', person('a'));
  });

  const A = vertexPath('1:a');
  test.each<[string, string, unknown, number, string]>([
    ['POST', '/graph/vertices', '{"label":', 400, 'body: must be valid JSON'],
    ['POST', '/graph/vertices', undefined, 400, 'body:'],
    [
      'POST',
      '/graph/vertices',
      person('b\0'),
      400,
      'properties.name: must be valid Unicode, without NUL',
    ],
    ['POST', '/graph/vertices', { ...person('b'), colour: 1 }, 400, 'colour: is not a known field'],
    ['POST', '/graph/vertices', { ...person('b'), id: 'b' }, 400, 'id: must be absent'],
    [
      'POST',
      '/graph/vertices',
      { label: 'no', properties: {} },
      400,
      "label: Undefined vertex label: 'no'",
    ],
    [
      'POST',
      '/graph/vertices',
      { label: 'person', properties: {} },
      400,
      'properties.name: is required',
    ],
    [
      'POST',
      '/graph/vertices',
      person('b', { since: 1 }),
      400,
      "properties.since: Invalid property 'since'",
    ],
    [
      'POST',
      '/graph/vertices',
      person('b', { age: null }),
      400,
      'properties.age: must be a whole number',
    ],
    ['POST', '/graph/vertices', person('b'.repeat(600)), 400, 'vertex ids have at most 512'],
    [
      'POST',
      '/graph/vertices',
      person('b', { city: 'x'.repeat(2 ** 20) }),
      400,
      'properties: must come to at most',
    ],
    [
      'POST',
      '/graph/vertices/batch',
      [person('b'), person('c', { age: 'x' })],
      400,
      '1.properties.age: must be',
    ],
    [
      'POST',
      '/graph/vertices/batch',
      range(2501).map((n) => person(`p${n}`)),
      400,
      'a list of 1 to 2500 vertices',
    ],
    [
      'POST',
      '/graph/edges/batch?check_vertex=false',
      [knows('a', 'a'), knows('a', 'no')],
      400,
      "1.inV: Invalid vertex id '1:no'",
    ],
    [
      'POST',
      '/graph/edges',
      { ...knows('a', 'a'), outVLabel: 'dog' },
      400,
      "outVLabel: must be 'person'",
    ],
    ['PUT', A, { properties: {} }, 400, 'action:'],
    [
      'PUT',
      `${A}?action=append`,
      { properties: { age: 1, name: 'b' } },
      400,
      'properties.name: cannot change',
    ],
    [
      'PUT',
      `${A}?action=eliminate`,
      { properties: { name: 'a' } },
      400,
      'properties.name: cannot be removed',
    ],
    ['GET', '/graph/vertices/1:a', undefined, 400, 'id: The vertex id must be formatted'],
    ['GET', '/graph/edges/%00', undefined, 400, 'without NUL'],
    ['GET', '/graph/edges/%ff', undefined, 400, 'not a valid url'],
    ['GET', '/graph/vertices?label=%00', undefined, 400, 'query.label: must be valid Unicode'],
    [
      'GET',
      '/graph/vertices?limit=10001',
      undefined,
      400,
      'limit: must be a whole number from -1 to 10000',
    ],
    ['GET', '/graph/vertices?page=AAAA', undefined, 400, 'page: must be empty'],
    ['GET', '/graph/vertices?lable=person', undefined, 400, 'lable: is not a known field'],
    [
      'GET',
      '/graph/vertices?properties={"name":"P.gt(1)"}',
      undefined,
      400,
      'properties.name: must be text',
    ],
    [
      'GET',
      '/traversers/kout?source="no"&max_depth=1',
      undefined,
      400,
      "source vertex with id 'no' does not exist",
    ],
    ['DELETE', '', undefined, 400, 'confirm_message: must be'],
    ['DELETE', '/clear', undefined, 400, 'confirm_message: must be'],
    ['DELETE', '/schema/vertexlabels/person', undefined, 400, "'knows' still uses it"],
    [
      'POST',
      '/cypher',
      'MATCH (n) DELETE n',
      501,
      'does not implement POST /graphspaces/DEFAULT/graphs/strict/cypher',
    ],
    ['POST', '/schema/indexlabels', {}, 501, 'does not implement'],
  ])('%s %s is refused, and changes nothing (%#)', async (method, path, body, status, message) => {
    expect(await http(method, graph.a.url + path, body)).toMatchObject(refusal(status, message));
    expect((await graph.b.get('/graph/vertices')).body.vertices).toEqual([
      { ...person('a'), id: '1:a', type: 'vertex' },
    ]);
    expect((await graph.b.get('/graph/edges')).body.edges).toEqual([]);
  });

  /** The status of a POST whose headers, unlike those of `fetch`, may be any. */
  async function post(headers: object, body?: Buffer) {
    const call = request(`${graph.a.url}/graph/vertices`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
    });
    const [response] = await once(call.end(body), 'response');
    call.destroy();
    return response.statusCode;
  }

  test('a body is bounded, compressed or not, and must be JSON in UTF-8 from this origin', async () => {
    const [gzip, valid] = [
      { 'content-encoding': 'gzip' },
      Buffer.from(JSON.stringify(person('a'))),
    ];
    expect(await post(gzip, gzipSync(valid))).toBe(201);
    expect(await post(gzip, valid)).toBe(400);
    expect(await post(gzip, gzipSync(Buffer.alloc(9 * 2 ** 20, ' ')))).toBe(413);
    expect(await post({ 'content-length': 9 * 2 ** 20 })).toBe(413);
    expect(await post({}, Buffer.from(JSON.stringify(person('é')), 'latin1'))).toBe(400);
    expect(await post({ 'content-type': 'text/plain' }, valid)).toBe(415);
    expect(await post({ host: 'elsewhere.example' }, valid)).toBe(403);
    expect(await post({ origin: 'http://elsewhere.example' }, valid)).toBe(403);
  });

  test("no name of a user's reaches the metrics", async () => {
    const { body } = await http('GET', `${cluster.servers[0].url}/metrics`);
    expect(body).toContain('route="/graphs/:graph/graph/vertices",status="400"');
    expect(body).not.toMatch(/strict|cypher/);
  });
});

describe('graphs', () => {
  test('a native create or drop on one server is answered when all have followed', async () => {
    const [a, b] = everywhere('native');
    const config = {
      backend: 'hstore',
      serializer: 'binary',
      store: 'native',
      nickname: 'N',
      'task.scheduler_type': 'distributed',
    };
    expect(await a.post('', config)).toMatchObject({
      status: 201,
      body: { name: 'native', nickname: 'N' },
    });
    expect((await b.get()).body).toEqual({ name: 'native', backend: 'postgresql' });
    expect((await http('GET', `${cluster.servers[1].url}/graphs`)).body.graphs).toContain('native');
    expect(await b.post('', config)).toMatchObject(
      refusal(400, "The graph 'DEFAULT-native' has existed"),
    );
    expect((await b.drop()).status).toBe(204);
    expect(await a.get()).toMatchObject(refusal(404, "Graph 'native' does not exist"));
    expect(await a.drop()).toMatchObject(refusal(400, "The graph 'native' doesn't exist"));
    expect(await a.post('', { 'schema.init_template': 'x' })).toMatchObject(
      refusal(400, 'config.schema.init_template'),
    );
    expect(await everywhere('Bad')[0].post('', {})).toMatchObject(
      refusal(400, 'name: must start with'),
    );
  });

  test('a graph dropped amid writes leaves no row, and is empty when made again', async () => {
    const { uid, a, b } = await create('again');
    for (const batch of range(3))
      await a.post(
        '/graph/vertices/batch',
        range(2000).map((n) => person(`${batch}-${n}`)),
      );
    expect(await rowsOf(uid)).toBe(6000);
    const writers = [a, b].map((server) =>
      until(
        'a write finds no graph',
        async () =>
          (await server.post('/graph/vertices', person(`${Math.random()}`))).status === 404,
      ),
    );
    await cluster.api.dropGraph({ params: cluster.graph('again') });
    await Promise.all(writers);
    expect(await rowsOf(uid)).toBe(0);
    await create('again', {});
    for (const server of [a, b]) {
      expect((await server.get('/schema')).body).toEqual({
        propertykeys: [],
        vertexlabels: [],
        edgelabels: [],
        indexlabels: [],
      });
      expect((await server.get('/graph/vertices')).body).toEqual({ vertices: [] });
    }
  });

  test('a graph that only the storage knows is adopted under its uid', async () => {
    await create('model');
    const uid = crypto.randomUUID();
    await cluster.database.query(
      `INSERT INTO data_graphs (uid, cluster, space, name, schema, "schemaVersion")
       SELECT $1, cluster, space, 'found', schema, "schemaVersion" FROM data_graphs WHERE name = 'model'`,
      [uid],
    );
    expect(await cluster.untilGraph('found', 'READY')).toMatchObject({ uid, origin: 'adopted' });
    expect((await everywhere('found')[1].post('/graph/vertices', person('a'))).status).toBe(201);
  });

  test('a full server refuses to bind, does not answer for that graph, and heals when another is dropped', async () => {
    await create('spare');
    const count = (await scrape(cluster.servers[0])).graphwarden_server_graphs;
    const small = await cluster.addServer({ flags: ['--max-graphs', count] });
    await expect.poll(() => scrape(small)).toHaveProperty('graphwarden_server_graphs', count);
    const [a, , full] = everywhere('extra');
    expect(await a.post('', {})).toMatchObject(refusal(502, `--max-graphs is ${count}`));
    expect(await full.get('/graph/vertices')).toMatchObject(
      refusal(404, "Graph 'extra' does not exist"),
    );
    expect((await graphOn(small, 'spare').get('/graph/vertices')).status).toBe(200);
    await cluster.api.dropGraph({ params: cluster.graph('spare') });
    await cluster.untilGraph('extra', 'READY');
    expect((await full.get('/graph/vertices')).status).toBe(200);
    await cluster.api.dropGraph({ params: cluster.graph('extra') });
    await small.stop();
    await cluster.untilReplica('server-3', 'lost');
  });

  test('bound graphs are served with no coordinator, and creates and drops get 503', async () => {
    const { a, b } = await create('alone');
    await cluster.coordinators[0].kill();
    expect((await a.post('/graph/vertices', person('a'))).status).toBe(201);
    expect((await b.get(vertexPath('1:a'))).status).toBe(200);
    expect(await everywhere('later')[0].post('', {})).toMatchObject(refusal(503, 'did not answer'));
    expect(await b.drop()).toMatchObject(refusal(503, 'did not answer'));
  });
});

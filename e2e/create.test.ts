import { afterAll, beforeAll, expect, test } from 'vitest';
import { graphView } from '../server/contract/state/views.ts';
import { person } from './support/builtin.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { http } from './support/http.ts';
import { graphClient } from './support/native.ts';

/** The built-in engine makes the storage, and then refuses this. */
const REFUSED = {
  template: 'social',
  schema: { indexes: { byAge: { on: 'person', kind: 'range', properties: ['age'] } } },
};

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster({ gateways: 1 });
});
afterAll(() => cluster.stop());

const put = (name: string, body?: object, query = '') =>
  http('PUT', cluster.graphUrl(name) + query, body);
const everywhere = (name: string) =>
  [...cluster.servers, ...cluster.gateways].map(({ url }) => graphClient(url, name));
const askEverywhere = (name: string, path: string) =>
  Promise.all(everywhere(name).map((graph) => graph.call('GET', path)));
const statuses = (answers: { status: number }[]) => answers.map(({ status }) => status);

/** Runs `count` rounds, a few at a time. */
async function rounds(count: number, round: (index: number) => Promise<void>) {
  let next = 0;
  await Promise.all(
    Array.from({ length: 4 }, async () => {
      while (next < count) await round(next++);
    }),
  );
}

test('a create answers with a graph that is ready on every replica, with its template and its own schema', async () => {
  const schema = { properties: { email: 'text' }, vertices: { person: { properties: ['email'] } } };
  const { status, body } = await put('first', { template: 'social', schema });
  expect(status).toBe(201);
  expect(graphView.parse(body)).toMatchObject({
    name: 'first',
    generation: 1,
    spec: { template: 'social', schema },
    status: { state: 'READY', ready: 3, total: 3, unknown: 0 },
  });
  for (const graph of everywhere('first')) {
    expect((await graph.addPerson({ name: 'ada', email: 'a@example.org' })).status).toBe(201);
  }
  const { items } = await cluster.api.listEvents({ query: { graph: body.uid, kind: 'graph' } });
  expect(items.map(({ type }) => type).reverse()).toEqual(
    expect.arrayContaining(['graph.reserved', 'graph.published', 'graph.ready']),
  );
  expect(items.at(-1)).toMatchObject({ type: 'graph.reserved', actor: 'api' });
});

test('the same spec again is 200 and the same graph; another spec is 409', async () => {
  const made = await put('twice', { template: 'social' });
  expect(await put('twice', { template: 'social' })).toMatchObject({
    status: 200,
    body: { uid: made.body.uid },
  });
  expect(await put('twice', { template: 'catalog' })).toMatchObject({
    status: 409,
    body: { graph: { uid: made.body.uid } },
  });
});

test('a create whose schema fails leaves nothing on any server, and frees the name', async () => {
  const refused = await put('refused', REFUSED);
  expect(refused).toMatchObject({
    status: 422,
    body: { detail: expect.stringContaining('byAge') },
  });
  expect(statuses(await askEverywhere('refused', '/schema'))).toEqual([404, 404, 404, 404]);
  expect((await http('GET', cluster.graphUrl('refused'))).status).toBe(404);
  expect(await cluster.database.query(`SELECT FROM data_graphs WHERE name = 'refused'`)).toEqual(
    [],
  );
  expect((await put('refused', { template: 'catalog' })).status).toBe(201);
});

test('a graph dropped and made again is empty, in schema and data, on every replica', async () => {
  const old = await put('again', { template: 'social' });
  for (const graph of everywhere('again')) await graph.ok('POST', '/graph/vertices', person('ada'));
  expect((await http('DELETE', cluster.graphUrl('again'))).status).toBe(200);
  expect(statuses(await askEverywhere('again', '/schema'))).toEqual([404, 404, 404, 404]);

  expect((await put('again')).body.uid).not.toBe(old.body.uid);
  for (const graph of everywhere('again')) {
    expect(await graph.ok('GET', '/schema')).toMatchObject({
      propertykeys: [],
      vertexlabels: [],
      edgelabels: [],
    });
    expect((await graph.ok('GET', '/graph/vertices')).vertices).toEqual([]);
  }
});

test('a schema change is applied everywhere before it is answered, and If-Match guards it', async () => {
  await put('changing', { template: 'social' });
  const change = (key: string, headers = {}) => {
    const schema = { properties: { [key]: 'text' }, vertices: { person: { properties: [key] } } };
    return http('PATCH', `${cluster.graphUrl('changing')}/schema`, { schema }, headers);
  };
  const changed = await change('email', { 'if-match': '"1"' });
  expect(changed).toMatchObject({
    status: 200,
    body: { generation: 2, status: { state: 'READY' } },
  });
  expect(changed.headers.get('etag')).toBe('"2"');
  expect(await change('phone', { 'if-match': '"1"' })).toMatchObject({
    status: 412,
    body: { graph: { generation: 2 } },
  });
  expect((await change('email')).body.generation).toBe(2);

  const keys = ['a', 'b', 'c', 'd'];
  expect(statuses(await Promise.all(keys.map((key) => change(key))))).toEqual([200, 200, 200, 200]);
  for (const graph of everywhere('changing')) {
    expect(
      (await graph.addPerson({ name: 'ada', email: '', a: '', b: '', c: '', d: '' })).status,
    ).toBe(201);
  }
  const refused = await http('PATCH', `${cluster.graphUrl('changing')}/schema`, {
    schema: REFUSED.schema,
  });
  expect(refused).toMatchObject({ status: 422, body: { graph: { generation: 6 } } });
});

test("a secret in a create's config reaches no answer and no event", async () => {
  const answer = await put('secret', { config: { 'jdbc.password': 'hunter2' } });
  expect(answer.body.graph.spec.config).toEqual({ 'jdbc.password': '[hidden]' });
  const events = await cluster.database.query(`SELECT * FROM events WHERE name = 'secret'`);
  expect(events.length).toBeGreaterThan(2);
  const logs = [...cluster.coordinators, ...cluster.servers].map(({ output }) => output);
  expect(JSON.stringify([answer.body, events, logs])).not.toContain('hunter2');
});

test('20 creates of one name make one graph', async () => {
  const answers = await Promise.all(
    Array.from({ length: 20 }, () => put('one', { template: 'social' })),
  );
  expect(statuses(answers).sort()).toEqual([...Array(19).fill(200), 201]);
  expect(new Set(answers.map(({ body }) => body.uid)).size).toBe(1);
  expect(await cluster.database.query(`SELECT FROM data_graphs WHERE name = 'one'`)).toHaveLength(
    1,
  );
});

test('50 creates at once all converge, and lists page through them', async () => {
  const names = Array.from({ length: 50 }, (_, index) => `many_${index}`);
  const answers = await Promise.all(
    names.map((name) => put(name, { template: 'social' }, '?timeout=100s')),
  );
  expect(answers.map(({ status, body }) => [status, body.status.ready])).toEqual(
    names.map(() => [201, 3]),
  );

  const listed: string[] = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page = await cluster.api.listGraphs({
      params: cluster.params,
      query: { search: 'many_', state: 'READY', limit: 7, cursor },
    });
    expect(page.total).toBe(50);
    listed.push(...page.items.map(({ name }) => name));
    cursor = page.next;
  }
  expect(listed).toEqual(names);
});

test(
  '200 creates, each queried at once on every replica and through the gateway, meet no failure',
  { timeout: 300_000 },
  () =>
    rounds(200, async (index) => {
      expect((await put(`all_${index}`)).status).toBe(201);
      expect(statuses(await askEverywhere(`all_${index}`, '/graph/vertices'))).toEqual([
        200, 200, 200, 200,
      ]);
    }),
);

test(
  '200 creates with wait=none, each written to at once through the gateway, meet no failure',
  { timeout: 300_000 },
  () =>
    rounds(200, async (index) => {
      expect((await put(`none_${index}`, { template: 'social' }, '?wait=none')).status).toBe(202);
      expect(
        (await graphClient(cluster.gateways[0].url, `none_${index}`).addPerson({ name: 'ada' }))
          .status,
      ).toBe(201);
    }),
);

import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { person, vertexPath } from '../support/builtin.ts';
import { never, pass } from '../support/http-proxy.ts';
import type { Passing, Rule } from '../support/http-proxy.ts';
import { http } from '../support/http.ts';
import { overtakeFrozenIndexer, testProcessFaults } from '../support/index-faults.ts';
import { startIndexRig } from '../support/index-rig.ts';
import type { ChurnedGraph, IndexRig } from '../support/index-rig.ts';
import { sharedOpenSearch } from '../support/opensearch.ts';
import { until } from '../support/until.ts';

const node = sharedOpenSearch();
let rig: IndexRig;
beforeAll(async () => void (rig = await startIndexRig(node.url)));
beforeEach(() => rig.heal());
afterAll(() => rig?.stop());

const addressOf = async (graph: ChurnedGraph) =>
  `${node.url}/graphwarden-${(await graph.index()).id}`;
const untilError = (graph: ChurnedGraph, words: string) =>
  until(`the index shows "${words}"`, async () => (await graph.index()).lastError?.includes(words));

/** Applies `fault` to every bulk until the index has shown `error` and more has been written. */
async function breakBulks(graph: ChurnedGraph, error: string, fault: Rule) {
  rig.proxy.rule = (request) => (request.path.includes('_bulk') ? fault(request) : pass(request));
  await untilError(graph, error);
  await graph.churn.more(100);
  rig.proxy.rule = pass;
}

/** Keeps a third of a bulk's items from OpenSearch, and reports them as it reports a full queue. */
async function refuseSomeItems({ body, forward }: Passing) {
  const items = body.match(/^\{"index".*\n.*\n|^\{"delete".*\n/gm)!;
  const refused = items.map(() => Math.random() < 1 / 3);
  const rest = items.filter((_, place) => !refused[place]).join('');
  const results = rest ? JSON.parse((await forward(rest)).body).items : [];
  const refusal = { status: 429, error: { type: 'rejected_execution_exception' } };
  const merged = items.map((item, place) =>
    refused[place] ? { [item.split('"')[1]]: refusal } : results.shift(),
  );
  return { status: 200, body: JSON.stringify({ errors: true, items: merged }) };
}

describe('an index in OpenSearch ends equal to its graph when', () => {
  test('bulks get 429', async () => {
    const graph = await rig.churnedGraph();
    await breakBulks(graph, '429', () => ({ status: 429, body: '{}' }));
    await graph.expectIndexEqualsGraph();
  });

  test('bulks get 5xx or lose their connection, before or after they are applied', async () => {
    const graph = await rig.churnedGraph();
    let count = 0;
    await breakBulks(graph, 'answered 5', async (request) => {
      const turn = count++;
      if (turn % 2) await request.forward();
      if (turn % 5 === 4) throw new Error('cut');
      return { status: [500, 502, 503, 504][turn % 5], body: '' };
    });
    await graph.expectIndexEqualsGraph();
  });

  test('bulks time out, and land after newer ones', async () => {
    const graph = await rig.churnedGraph();
    const late: Passing[] = [];
    await breakBulks(graph, 'no answer', (request) => (late.push(request), never()));
    await graph.churn.stop();
    await graph.drained();
    for (const request of late) expect((await request.forward()).status).toBe(200);
    await graph.expectIndexEqualsGraph();
  });

  test('some items of each bulk fail', async () => {
    const graph = await rig.churnedGraph();
    await breakBulks(graph, 'rejected_execution_exception', refuseSomeItems);
    await graph.expectIndexEqualsGraph();
  });

  test('the index is deleted, and again while it is rebuilt', async () => {
    const graph = await rig.churnedGraph();
    const address = await addressOf(graph);
    for (let round = 0; round < 2; round++) {
      await graph.churn.more(60);
      await until('it is made', async () => (await graph.index()).phase !== 'creating');
      const { build } = await graph.index();
      await until('it can be deleted', async () => (await http('DELETE', address)).status === 200);
      await until('its rebuild has begun', async () => (await graph.index()).build > build);
    }
    await graph.churn.more();
    await graph.expectIndexEqualsGraph();
  });

  test('the mapping rejects one document, which alone is a dead letter until it is put right', async () => {
    const graph = await rig.churnedGraph();
    const address = await addressOf(graph);
    // Lucene takes no term above 32 KB.
    const { f0 } = Object.values<any>((await http('GET', `${address}/_mapping`)).body)[0].mappings
      .properties;
    f0.fields.whole = { type: 'keyword' };
    expect((await http('PUT', `${address}/_mapping`, { properties: { f0 } })).status).toBe(200);
    const bios = { before: 'short', rejected: 'long '.repeat(8000), after: 'short' };
    await graph.post(
      '/graph/vertices/batch',
      Object.entries(bios).map(([name, bio]) => person(name, { bio })),
    );
    await graph.churn.more();
    await graph.churn.stop();
    await graph.drained();
    const dead = 'SELECT element, reason FROM index_work WHERE state = 3';
    expect(await rig.postgres.query(dead)).toEqual([
      { element: 'S1:rejected', reason: expect.stringContaining('immense term') },
    ]);
    expect(Object.keys(await graph.documents())).toEqual(
      expect.arrayContaining(['S1:before', 'S1:after']),
    );

    await graph.post('/graph/vertices', person('rejected', { bio: 'short' }));
    await graph.expectIndexEqualsGraph();
  });

  testProcessFaults(() => rig);

  test('a frozen indexer brings back a document whose deletion OpenSearch has forgotten', async () => {
    const graph = await rig.churnedGraph();
    const late = await overtakeFrozenIndexer(rig, graph);
    await graph.churn.stop();
    await graph.drained();
    const forget = (after: string) =>
      addressOf(graph).then((url) => http('PUT', `${url}/_settings`, { gc_deletes: after }));
    await forget('-1');
    await late.deliver();
    await forget('5m');
    expect(await graph.documents()).toHaveProperty(['S1:deleted']);
    late.release();
    rig.gated.thaw();
    await until('it is deleted again', async () => !(await graph.documents())['S1:deleted']);
    await graph.expectIndexEqualsGraph();
  });

  test('OpenSearch is killed and started again', async () => {
    const graph = await rig.churnedGraph();
    await node.kill();
    await untilError(graph, 'did not answer');
    await graph.churn.more(100);
    await graph.churn.stop();
    await node.start();
    await graph.expectIndexEqualsGraph();
  });
});

test('a search reads the write whose token it waits for, and every direct write', async () => {
  for (const mode of ['deferred', 'direct'] as const) {
    const graph = await rig.churnedGraph({ mode });
    await http('PUT', `${await addressOf(graph)}/_settings`, { refresh_interval: -1 });
    const { headers, body } = await until('a write is answered in full', async () => {
      const answer = await graph.post('/graph/vertices', person('mine', { bio: 'Unheard of' }));
      return answer.status === 201 ? answer : undefined;
    });
    const wait = mode === 'deferred' && {
      token: headers.get('x-graphwarden-write-token'),
      timeout: '30s',
    };
    // The rig's servers give OpenSearch one second. Only the search or the write can refresh the index.
    const found = await until('OpenSearch answers in time', async () => {
      const answer = await graph.get('/search/people', { text: 'unheard', ...wait });
      return answer.status === 503 ? undefined : answer;
    });
    expect(found.body.vertices, mode).toEqual([body]);
    await graph.expectIndexEqualsGraph();
  }
});

test('with OpenSearch hung, deferred writes, reads and the other backend go on', async () => {
  const direct = await rig.churnedGraph({ mode: 'direct' });
  await direct.churn.stop();
  const deferred = await rig.churnedGraph();
  rig.proxy.rule = never;
  await untilError(deferred, 'no answer');
  await deferred.churn.more(100);

  expect((await deferred.post('/graph/vertices', person('a', { bio: 'x' }))).status).toBe(201);
  const waited = await direct.post('/graph/vertices', person('a', { bio: 'x' }));
  expect(waited.status).toBe(202);
  expect(waited.headers.get('x-graphwarden-notice')).toContain('not yet searchable');
  for (const graph of [deferred, direct]) {
    expect((await graph.get(vertexPath('1:a'))).body.properties.bio).toBe('x');
    expect((await graph.get('/graph/edges')).status).toBe(200);
  }
  expect((await deferred.get('/search/people', { text: 'x' })).status).toBe(503);
  await (await rig.churnedGraph({ backend: 'postgres' })).expectIndexEqualsGraph();

  rig.proxy.rule = pass;
  await deferred.expectIndexEqualsGraph();
  await direct.expectIndexEqualsGraph();
});

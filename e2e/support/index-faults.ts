import { randomInt } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { person, vertexPath } from './builtin.ts';
import type { ChurnedGraph, IndexRig } from './index-rig.ts';
import { until } from './until.ts';

/**
 * Has the gated indexer claim and read `names`, and stops its write on the way. Only the first name is sure
 * to be in that write. Both indexers are left frozen, the gated one before it can give the write up.
 */
async function catchWrite(rig: IndexRig, graph: ChurnedGraph, ...names: string[]) {
  rig.other.freeze();
  const held = rig.holdWrite(`S1:${names[0]}`).finally(() => rig.gated.freeze());
  const people = names.map((name) => person(name, { bio: 'old' }));
  expect((await graph.post('/graph/vertices/batch', people)).status).toBe(201);
  return held;
}

/** Freezes the gated indexer with old documents in hand, until the other has updated one and deleted one. */
export async function overtakeFrozenIndexer(rig: IndexRig, graph: ChurnedGraph) {
  const late = await catchWrite(rig, graph, 'deleted', 'updated');
  rig.other.thaw();
  await graph.post('/graph/vertices', person('updated', { bio: 'new' }));
  await graph.delete(vertexPath('1:deleted'));
  const { id } = await graph.index();
  await until('the other indexer has done both', async () => {
    const waiting = `SELECT FROM index_work WHERE index = $1 AND state < 2 AND element = ANY($2)`;
    return !(await rig.postgres.query(waiting, [id, ['S1:updated', 'S1:deleted']])).length;
  });
  return late;
}

/** The faults that are the same whatever the backend. */
export function testProcessFaults(rigOf: () => IndexRig) {
  test('servers are killed at random', async () => {
    const graph = await rigOf().churnedGraph();
    for (const server of rigOf().cluster.servers) {
      await graph.churn.more(randomInt(5, 40));
      await server.kill();
      await server.start();
    }
    await graph.churn.more();
    await graph.expectIndexEqualsGraph(/^(no answer|503)/);
  });

  test('an indexer is killed between its claim and its write, and between that and the acknowledgement', async () => {
    const rig = rigOf();
    const graph = await rig.churnedGraph();
    const unsent = await catchWrite(rig, graph, 'unsent');
    await rig.gated.kill();
    unsent.release();
    expect(await graph.documents()).not.toHaveProperty(['S1:unsent']);
    await rig.gated.start();

    const unacknowledged = await catchWrite(rig, graph, 'then-deleted', 'written');
    await rig.gated.kill();
    await unacknowledged.deliver();
    unacknowledged.release();
    expect(await graph.documents()).toHaveProperty(['S1:then-deleted']);
    await graph.delete(vertexPath('1:then-deleted'));
    rig.other.thaw();
    await graph.churn.more();
    await graph.expectIndexEqualsGraph();
  });

  test('an indexer wakes after its lease, when another has updated and deleted its elements', async () => {
    const rig = rigOf();
    const graph = await rig.churnedGraph();
    const late = await overtakeFrozenIndexer(rig, graph);
    await late.deliver();
    const documents = await graph.documents();
    expect(documents['S1:updated']).toEqual({ f0: ['new'] });
    expect(documents['S1:deleted']).toBeUndefined();

    // Its late acknowledgement must not take this change's work with it.
    rig.other.freeze();
    await graph.post('/graph/vertices', person('updated', { bio: 'newest' }));
    late.release();
    rig.gated.thaw();
    await graph.churn.more();
    await graph.expectIndexEqualsGraph();
  });

  test('an element changes between the write of its document and the acknowledgement', async () => {
    const rig = rigOf();
    const graph = await rig.churnedGraph();
    const write = await catchWrite(rig, graph, 'restless');
    rig.gated.thaw();
    await write.deliver();
    await graph.post('/graph/vertices', person('restless', { bio: 'new' }));
    write.release();
    await graph.expectIndexEqualsGraph();
  });

  test('the schema changes while work is queued, and a late write brings no old index back', async () => {
    const rig = rigOf();
    const graph = await rig.churnedGraph();
    const late = await catchWrite(rig, graph, 'early');
    await graph.churn.more();
    const old = await graph.index();
    expect(old.backlog).toBeGreaterThan(1);

    await rig.cluster.api.changeSchema({
      params: graph.params,
      body: {
        schema: {
          properties: { nick: 'text' },
          vertices: { person: { properties: ['nick'] } },
          search: { people: { on: 'vertices', properties: ['nick', 'age', 'city'] } },
        },
      },
    });
    await graph.post('/graph/vertices', person('later', { nick: 'Lee' }));
    rig.other.thaw();
    await until('the old index is gone', async () => !(await rig.holds(old.id)));
    await late.deliver();
    late.release();
    rig.gated.thaw();
    await graph.churn.more();

    await graph.expectIndexEqualsGraph();
    expect((await graph.documents())['S1:later']).toEqual({ f0: ['Lee'] });
    expect(await rig.holds(old.id)).toBe(false);
    expect(await rig.postgres.query('SELECT FROM index_work WHERE index = $1', [old.id])).toEqual(
      [],
    );
  });

  test('a write is rolled back at its commit', async () => {
    const { postgres, churnedGraph, gated, other } = rigOf();
    await postgres.query(`
      CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'refused'; END $$;
      CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON data_vertices INITIALLY DEFERRED
        FOR EACH ROW WHEN (new.id = 'S1:doomed') EXECUTE FUNCTION refuse()`);
    onTestFinished(async () => void (await postgres.query('DROP FUNCTION refuse CASCADE')));
    const graph = await churnedGraph();
    await graph.churn.stop();
    await graph.drained();
    for (const indexer of [gated, other]) indexer.freeze();

    const batch = (...names: string[]) =>
      graph.post(
        '/graph/vertices/batch',
        names.map((name) => person(name, { bio: 'x' })),
      );
    expect((await batch('bystander', 'doomed')).status).toBe(500);
    expect((await graph.index()).backlog).toBe(0);
    expect((await batch('bystander')).status).toBe(201);
    expect((await graph.index()).backlog).toBe(1);
    other.thaw();
    await graph.expectIndexEqualsGraph();
  });
}

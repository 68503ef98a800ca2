import { afterAll, beforeAll, expect, test } from 'vitest';
import { pid, servers } from '../../scripts/engines/hugegraph.mjs';
import type { Cluster } from '../support/cluster.ts';
import {
  freshGraph,
  nativeCreate,
  nativeDrop,
  onEachServer,
  restartCommand,
  shippedFlags,
  startStockCluster,
} from '../support/hugegraph.ts';
import { threadsIn } from '../support/thread-dumps.ts';
import { until } from '../support/until.ts';

const master = new URL(servers[0].url).host;
const [kept, ...doomed] = [freshGraph('jobs'), freshGraph('first'), freshGraph('second')];
let cluster: Cluster;

const onMaster = (name = kept.name) => onEachServer(name)[0];
const submit = async (gremlin: string) =>
  (await onMaster().ok('POST', '/jobs/gremlin', { gremlin })).task_id;
const untilTask = (id: number, status: string) =>
  until(
    `task ${id} is ${status}`,
    async () => (await onMaster().ok('GET', `/tasks/${id}`)).task_status === status,
  );
const untilThreads = (count: number, within: string) =>
  until(
    `${count} threads are in ${within}`,
    async () => (await threadsIn(within, [pid(servers[0].name)])) >= count,
  );
const history = async () =>
  (await cluster.api.listEvents({ query: { limit: 200 } })).items.map(({ message }) => message);

beforeAll(async () => {
  cluster = await startStockCluster({}, ['--restart-command', restartCommand(), ...shippedFlags]);
  for (const graph of [kept, ...doomed]) expect((await nativeCreate(graph)).status).toBe(201);
  for (const { name } of [kept, ...doomed]) await cluster.untilGraph(name, 'READY');
});
afterAll(async () => {
  await cluster.stop();
  for (const graph of [kept, ...doomed]) await nativeDrop(graph);
});

test('a master whose task threads two drops have blocked is restarted with no operator, and runs jobs again', async () => {
  // Jobs hold the four threads until both drops have queued their steps. Freed one by one, two take each drop's.
  const jobs = [];
  for (let place = 0; place < 4; place++) jobs.push(await submit('Thread.sleep(200000)'));
  for (const id of jobs) await untilTask(id, 'running');
  const drops = [];
  for (const { name } of doomed) {
    drops.push(onMaster(name).drop());
    await untilThreads(drops.length, 'TaskManager.closeTaskTx');
  }
  for (const [place, id] of jobs.entries()) {
    await onMaster().ok('PUT', `/tasks/${id}?action=cancel`);
    await untilThreads(place + 1, 'Consumers.lambda$executeOncePerThread');
  }
  // The restart may cut them off.
  await Promise.allSettled(drops);

  const restarts = async () => (await history()).filter((one) => one.includes('restarts the'));
  await until('the restart begins', async () => (await restarts()).length, 90_000);
  await until(
    'it is back in service',
    async () =>
      !(await cluster.api.getReplica({ params: { ...cluster.params, replica: master } })).draining,
    180_000,
  );
  await until(
    'it is ready on three',
    async () => (await cluster.untilGraph(kept.name, 'READY')).status.ready === 3,
  );
  await untilTask(await submit('1 + 1'), 'success');
  expect(await restarts()).toEqual([
    expect.stringMatching(`^${master} .* task threads .* blocked`),
  ]);
  expect((await cluster.api.listAlerts({ query: { kind: 'tasksBlocked' } })).items).toMatchObject([
    { replica: master, resolvedAt: expect.any(String) },
  ]);
});

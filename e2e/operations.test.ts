import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { runCli } from './support/part.ts';
import { until } from './support/until.ts';

let cluster: Cluster;
beforeAll(async () => void (cluster = await startCluster({ servers: 2 })));
afterAll(() => cluster.stop());

const list = async (query: object) =>
  (await cluster.api.listOperations({ params: cluster.params, query })).items;
const cli = (...args: string[]) =>
  runCli(['operation', ...args], { GRAPHWARDEN_URL: cluster.coordinators[0].url });

test('each operation keeps its outcome after its graph and its coordinator have gone', async () => {
  const { api } = cluster;
  const params = cluster.graph('short');
  await api.createGraph({ params });
  await api.changeSchema({ params, body: { schema: { properties: { a: 'int' } } } });
  await api.dropGraph({ params });
  await expect(api.createGraph({ params, body: { config: { no: 'such' } } })).rejects.toThrow();
  await cluster.coordinators[0].kill();
  await cluster.coordinators[0].start();

  const { stdout } = await cli('list', '--graph', 'short');
  const rows = stdout.trim().split('\n').slice(1);
  expect(rows.map((row) => row.split(/ +/).slice(1, 4).join(' '))).toEqual([
    'DEFAULT/short rollback done',
    'DEFAULT/short create rolledBack',
    'DEFAULT/short drop done',
    'DEFAULT/short schema done',
    'DEFAULT/short create done',
  ]);
  expect((await cli('show', rows[1].slice(0, 8))).stdout).toMatch(/by test\n[^]*Problem .*\bno\b/);
  expect(await list({ name: 'short', kind: 'drop,schema' })).toHaveLength(2);
});

test('one that waits says for what', async () => {
  await cluster.untilReplica('server-2', 'live');
  await cluster.api.createGraph({ params: cluster.graph('held') });
  cluster.servers[1].freeze();
  await cluster.api.dropGraph({ params: cluster.graph('held'), query: { wait: 'none' } });
  const { id, waitsFor } = await until(
    'the storage is deleted',
    async () => (await list({ name: 'held', state: 'confirming' }))[0],
  );
  expect(waitsFor).toContain('server-2');

  cluster.servers[1].thaw();
  await expect
    .poll(() => cluster.api.getOperation({ params: { ...cluster.params, id } }))
    .toMatchObject({ status: { state: 'ended', outcome: 'done' }, waitsFor: null });
});

test('an unknown id or state is refused', async () => {
  expect((await cli('show', 'ffffffff')).stderr).toContain("No operation's id begins with");
  await expect(list({ state: 'asleep' })).rejects.toThrow(/state/);
});

test('a create with a key is answered alike when it is repeated, and refuses an equal graph of another key', async () => {
  const create = (name: string, key: string) =>
    cluster.api.createGraph({ params: cluster.graph(name), headers: { 'idempotency-key': key } });
  const key = randomUUID();
  const { uid } = await create('keyed', key);
  expect((await create('keyed', key)).uid).toBe(uid);
  expect(await list({ name: 'keyed' })).toMatchObject([{ id: key }]);
  await expect(create('keyed', randomUUID())).rejects.toThrow('exists already');
  await expect(create('other', key)).rejects.toThrow('the id of another operation');
  const drop = { params: cluster.graph('keyed'), body: { kind: 'drop', id: key } } as const;
  await expect(cluster.api.delegateChange(drop)).rejects.toThrow('the id of another operation');
});

test('a gateway that gives up a create that was lost with it can ask for the name again at once', async () => {
  const { api } = cluster;
  const params = cluster.graph('again');
  const gateway = { ...cluster.params, gateway: 'returning' };
  const watch = { connected: true, position: null, reconnects: 0 };
  async function take(turn: string) {
    await api.renewGateway({ params: gateway, body: { url: 'http://127.0.0.1:1', watch } });
    return api.takeTurn({ params, body: { gateway: 'returning', turn, kind: 'prepare' } });
  }
  const giveUp = (turn: string) =>
    api.endTurn({ params: { ...params, turn }, body: { outcome: 'notRun' } });
  const [lost, next] = [randomUUID(), randomUUID()];
  await take(lost);
  await api.leaveGateway({ params: gateway });
  expect(await giveUp(lost)).toEqual({ graph: null });
  await take(next);
  await giveUp(next);
  await api.leaveGateway({ params: gateway });
});

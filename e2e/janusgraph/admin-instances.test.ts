import { afterAll, beforeAll, expect, test } from 'vitest';
import { kill, pidOf, start, up } from '../../scripts/engines/janusgraph.mjs';
import type { Cluster } from '../support/cluster.ts';
import {
  discardGraph,
  freshGraph,
  keyspaces,
  startJanusCluster,
} from '../support/janus-cluster.ts';
import { engineEnv, groovy, serverFlags, servers } from '../support/janusgraph.ts';
import { runCli } from '../support/part.ts';
import { until } from '../support/until.ts';

const { name } = freshGraph('dead');
const patient = { timeout: '4m' };
let cluster: Cluster;

const instanceOn = (on: number) =>
  groovy(on, 'ConfiguredGraphFactory.open(input).configuration.uniqueGraphId', name);
const managing = (on: number, body: string) =>
  groovy(
    on,
    `def system = ConfiguredGraphFactory.open(input).openManagement()
     try { ${body} } finally { if (system.isOpen()) system.rollback() }`,
    name,
  );
const status = () =>
  managing(0, "system.getGraphIndex('byAge').getIndexStatus(system.getPropertyKey('age')).name()");
const close = (...instances: string[]) =>
  cluster.api.closeInstances({ params: cluster.params, query: patient, body: { instances } });
const cli = (...args: string[]) =>
  runCli(['instance', ...args, '--coordinator', cluster.coordinators[0].url]);
const openAlerts = async () =>
  (await cluster.api.listAlerts({ query: { kind: 'deadInstance', state: 'open' } })).items;

beforeAll(async () => {
  cluster = await startJanusCluster({ gateways: 0 });
  const body = { schema: { properties: { age: 'int' as const } } };
  await cluster.api.createGraph({ params: cluster.graph(name), query: patient, body });
});

afterAll(async () => {
  await cluster?.stop();
  await up();
  await discardGraph(name);
});

test('the instance of a running server is not closed, though its agent is dead or it is frozen', async () => {
  const id = await instanceOn(1);
  await cluster.agents[1].kill();
  await cluster.untilReplica(new URL(servers[1].url).host, 'lost');
  await expect(close(id)).rejects.toMatchObject({
    problem: {
      code: 'engine-refused',
      detail: expect.stringContaining(`belongs to ${servers[1].url}`),
    },
  });

  process.kill(pidOf('server2'), 'SIGSTOP');
  try {
    await expect(close(id)).rejects.toThrow(/runs, and did not say/);
  } finally {
    process.kill(pidOf('server2'), 'SIGCONT');
  }
  expect(await managing(0, 'system.openInstances')).toContain(id);
  await cluster.agents[1].start();
});

test("a killed server's instances are closed with no operator, once it has started again", async () => {
  await cluster.untilReplica(new URL(servers[1].url).host, 'live');
  const id = await instanceOn(1);
  await kill('server2');
  await start('server2');
  await until(
    'it is closed',
    async () => !(await managing(0, 'system.openInstances')).includes(id),
    120_000,
  );
  await expect
    .poll(
      async () =>
        (await cluster.api.listEvents({ query: { type: 'replica.closedInstances' } })).items.length,
    )
    .toBeGreaterThan(0);
  await until('no alert is open', async () => (await openAlerts()).length === 0, 120_000);
});

test('an instance of a program that no agent saw is named, and closing it frees the index and the drop that it held up', async () => {
  const id = 'embedded-1';
  await groovy(
    0,
    `ConfiguredGraphFactory.open(input).backend.globalSystemConfig.set('system-registration.${id}.startup-time', java.time.Instant.now()); null`,
    name,
  );
  await managing(
    0,
    "system.buildIndex('byAge', Vertex).addKey(system.getPropertyKey('age')).buildCompositeIndex(); system.commit()",
  );

  const alert = await until(
    'the alert names the instance and the index',
    async () =>
      (await openAlerts()).find(
        ({ summary, detail }) => summary.includes(id) && detail?.includes(`byAge (${name})`),
      ),
    120_000,
  );
  expect(alert.action).toBe('closeInstances');
  expect(await status()).toBe('INSTALLED');
  expect((await cli('list')).stdout).toMatch(new RegExp(`${id} +${name} .*byAge`));
  const examined = await runCli(['doctor', '--engine', 'janusgraph', ...serverFlags], engineEnv);
  expect(examined.stdout.split('\n').filter((line) => line.includes(id))).toHaveLength(1);
  const drop = () => cluster.api.dropGraph({ params: cluster.graph(name), query: patient });
  await expect(drop()).rejects.toThrow(id);

  await expect(close(id, await instanceOn(1))).rejects.toThrow(/Nothing was closed/);
  const closed = await cli('close', '--all');
  expect(closed.stdout).toContain(`${id} is closed.`);
  await expect.poll(status).toBe('REGISTERED');
  await until('the alert resolves', async () => (await openAlerts()).length === 0, 120_000);
  expect(await close(id)).toEqual({ closed: [] });

  await drop();
  expect(await keyspaces()).not.toContain(name);
});

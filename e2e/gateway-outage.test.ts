import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import pino from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readTable } from '../server/gateway/table/saved-table.ts';
import { startCluster } from './support/cluster.ts';
import type { Cluster } from './support/cluster.ts';
import { http } from './support/http.ts';
import { graphClient } from './support/native.ts';
import { until } from './support/until.ts';

/** Several times any lease, so that everything that could expire has. */
const OUTAGE_MS = 60_000;
const LEASE_MS = 10_000;

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster({
    coordinators: 2,
    gateways: 2,
    coordinatorFlags: ['--lease', `${LEASE_MS}ms`],
  });
});
afterAll(() => cluster.stop());

/** The bindings in the second gateway's saved table that are ready at their graph's generation. */
async function savedAsReady() {
  const { args } = cluster.gateways[1];
  const file = join(args[args.indexOf('--data-dir') + 1], 'gateway-local-gateway-2.table');
  const { changes = [] } = (await readTable(file, 'local', pino({ enabled: false }))) ?? {};
  const { generation } = await cluster.api.getGraph({ params: cluster.graph('people') });
  return changes.filter(
    ({ kind, value }) =>
      kind === 'binding' && value.state === 'READY' && value.generation === generation,
  );
}

test(
  'data is served through a minute with no coordinator, whose return raises no alert',
  { timeout: 180_000 },
  async () => {
    const { api, coordinators, gateways, params } = cluster;
    const [steady, restarted] = gateways.map(({ url }) => graphClient(url, 'people'));
    await steady.create();
    await steady.addPeople();
    await cluster.untilGraph('people', 'READY');
    for (const graph of [steady, restarted]) {
      await expect.poll(async () => (await graph.ok('GET', '')).status.ready).toBe(3);
    }
    // After a slow write to the disk, the next one waits nine times as long.
    await expect.poll(savedAsReady).toHaveLength(3);
    const alertsBefore = (await api.listAlerts({})).items.filter(
      ({ resolvedAt }) => resolvedAt !== null,
    );

    const failures: string[] = [];
    let written = 0;
    let loading = true;
    const load = (async () => {
      while (loading) {
        try {
          const { id } = await steady.ok('POST', '/graph/vertices', {
            label: 'person',
            properties: { name: `n${written++}` },
          });
          await steady.ok('GET', `/graph/vertices/"${id}"`);
        } catch (error) {
          failures.push(String(error));
        }
        await setTimeout(100);
      }
    })();

    await Promise.all(coordinators.map((coordinator) => coordinator.kill()));
    const outage = setTimeout(OUTAGE_MS);

    const key = { name: 'later', data_type: 'TEXT' };
    const changes = [
      graphClient(gateways[0].url, 'another').create(),
      steady.drop(),
      steady.call('POST', '/schema/propertykeys', key),
    ];
    for (const { status, headers } of await Promise.all(changes)) {
      expect([status, headers.get('retry-after')]).toEqual([503, '1']);
    }

    await gateways[1].kill();
    await gateways[1].start();
    expect((await http('GET', `${gateways[1].metricsUrl}/readyz`)).status).toBe(200);
    expect((await restarted.addPerson({ name: 'after the restart' })).status).toBe(201);

    await outage;
    await Promise.all(coordinators.map((coordinator) => coordinator.start()));
    const returnedAt = Date.now();
    await until('everyone has renewed for longer than a lease', async () => {
      const members = [
        ...(await api.listReplicas({ params })).items,
        ...(await api.listGateways({ params })).items,
      ];
      return members.every(
        ({ vitals }) =>
          vitals?.connected && Date.parse(vitals.seenAt) > returnedAt + LEASE_MS * 1.5,
      );
    });
    await restarted.addKey('later');
    loading = false;
    await load;

    expect(failures).toEqual([]);
    expect((await restarted.ok('GET', '/graph/vertices?limit=5000')).vertices).toHaveLength(
      written + 1,
    );
    expect((await api.listAlerts({})).items).toEqual(alertsBefore);
  },
);

import { expect } from '@playwright/test';
import { cells, expectAccessible, goTo, open, panel, row, test } from './fixtures.ts';

test("a replica that cannot bind one graph shows the engine's error, is retried, and heals", async ({
  page,
  cluster,
}) => {
  const { api, params } = cluster;
  await api.createGraph({ params: cluster.graph('fits') });
  const { total } = await api.listGraphs({ params });
  const server = cluster.servers[2];
  await server.kill();
  await cluster.untilReplica('server-3', 'lost');
  server.args.push('--max-graphs', String(total));
  await server.start();
  await expect.poll(async () => (await api.getCluster({ params })).graphs.READY).toBe(total);

  const { expectNoReload } = await open(page, '/graphs/new/');
  await page.getByLabel('Name', { exact: true }).fill('one_too_many');
  await page.getByRole('button', { name: 'Create graph' }).click();
  await expect(page.getByText('one_too_many is ready on only 2 of 3 replicas')).toBeVisible();
  const { status } = await api.getGraph({ params: cluster.graph('one_too_many') });
  const words = status.replicas[2].error!;
  await expect(page.getByRole('list', { name: 'Replicas' })).toContainText(words);

  await goTo(page, 'Failures');
  await expect(row(page, 'one_too_many')).toContainText(words);

  await goTo(page, 'Alerts');
  const alert = page.getByRole('article').filter({ hasText: words });
  await expect(alert).toContainText('server-3');
  await alert.getByRole('button', { name: 'Retry now' }).click();
  await expect
    .poll(
      async () =>
        (await api.listEvents({ query: { name: 'one_too_many', type: 'graph.retried' } })).items,
    )
    .toMatchObject([{ actor: 'dashboard' }]);
  await page.getByRole('heading', { name: 'Alerts' }).click();
  await api.dropGraph({ params: cluster.graph('fits') });
  await expect(page.getByText('No open alerts')).toBeVisible();
  await goTo(page, 'Graphs');
  await expect(row(page, 'one_too_many')).toContainText('Ready3 of 3');
  await expectNoReload();

  await server.kill();
  await cluster.untilReplica('server-3', 'lost');
  server.args.splice(-2);
  await server.start();
  await cluster.untilReplica('server-3', 'live');
});

test('on a phone, an alert is acknowledged and silenced, its action works, and it resolves', async ({
  page,
  cluster,
}) => {
  await page.setViewportSize({ width: 375, height: 740 });
  const { expectNoReload } = await open(page, '/alerts/?kind=replicaLost');
  await expect(page.getByText('No alert matches these filters')).toBeVisible();
  await cluster.servers[0].kill();
  const alert = page.getByRole('article', { name: /server-1/ });
  await expect(alert).toContainText('What to do');
  await expect(page.getByRole('navigation').getByRole('link', { name: 'Alerts' })).toContainText(
    '1 open',
  );

  await alert.getByRole('link').first().click();
  await expect(page.getByRole('heading', { name: 'Replica lost' })).toBeVisible();
  const params = { id: new URL(page.url()).searchParams.get('id')! };
  await alert.getByRole('button', { name: 'Acknowledge' }).click();
  await page.getByRole('menuitem', { name: '1 hour' }).click();
  await expect(alert).toContainText('Acknowledged by dashboard');
  await alert.getByRole('button', { name: 'Silence' }).click();
  await page.getByRole('menuitem', { name: '4 hours' }).click();
  await expect(alert).toContainText('Silenced by dashboard');
  const { silenced } = await cluster.api.getAlert({ params });
  expect((Date.parse(silenced!.until) - Date.parse(silenced!.at)) / 3_600_000).toBeCloseTo(4);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await expectAccessible(page);
  await alert.getByRole('button', { name: 'Unmute' }).click();
  await expect(alert).not.toContainText('Silenced by');

  await alert.getByRole('button', { name: 'Forget' }).click();
  await page.getByRole('button', { name: 'Forget replica' }).click();
  await expect(alert).toContainText('Resolved');
  await goTo(page, 'Alerts');
  await page.getByRole('button', { name: 'Past' }).click();
  await expect(alert.first()).toContainText('Resolved');
  await expectNoReload();

  await cluster.servers[0].start();
  await cluster.untilReplica('server-1', 'live');
});

test('a replica shows its watch, and is drained and put back', async ({ page, cluster }) => {
  await open(page, '/replicas/');
  await expect(row(page, 'server-2')).toContainText('Connected');
  await page.getByRole('link', { name: 'server-2' }).click();
  await page.getByRole('button', { name: 'Drain', exact: true }).click();
  await page.getByRole('button', { name: 'Drain replica' }).click();
  await cluster.untilReplica('server-2', 'draining');
  await page.getByRole('button', { name: 'Undrain' }).click();
  await cluster.untilReplica('server-2', 'live');
  await expect(panel(page, 'History').getByText('dashboard')).toHaveCount(2);
});

test("a gateway's traffic shows for each replica, and a held request stands out", async ({
  page,
  cluster,
}) => {
  await cluster.api.createGraph({ params: cluster.graph('visited') });
  await open(page, '/replicas/');
  const requests = (name: string) => cells(row(page, name)).nth(3);
  await expect(async () => {
    for (let count = 0; count < 6; count++)
      await (await fetch(`${cluster.gateways[0].url}/graphs/visited/graph/vertices`)).text();
    for (const name of ['server-1', 'gateway-1'])
      await expect(requests(name)).toHaveText(/[1-9]/, { timeout: 500 });
  }).toPass({ intervals: [0], timeout: 30_000 });

  // A second gateway, played by the test, holds requests for one replica.
  const params = { ...cluster.params, gateway: 'holding' };
  const idle = { requestsPerSecond: 0, errorsPerSecond: 0, held: 7 };
  const traffic = {
    ...idle,
    sockets: 0,
    replicas: [{ ...idle, id: 'server-2', open: 0, sessions: 0 }],
  };
  const watch = { connected: true, position: null, reconnects: 0 };
  await expect(async () => {
    await cluster.api.renewGateway({
      params,
      body: { url: 'http://holding.invalid', watch, traffic },
    });
    await expect(row(page, 'server-2').locator('.text-warn')).toHaveText('7', { timeout: 1000 });
  }).toPass({ intervals: [0], timeout: 30_000 });
  await expect(row(page, 'server-1').locator('.text-warn')).toHaveCount(0);
  await cluster.api.leaveGateway({ params });
  await expect(row(page, 'server-2').locator('.text-warn')).toHaveCount(0);
});

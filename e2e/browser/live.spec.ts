import { expect } from '@playwright/test';
import { startProxy, watchSockets } from '../support/proxy.ts';
import { expectAccessible, goTo, open, row, test } from './fixtures.ts';

test('with the socket cut, pages say that their data is old, show nothing as healthy, and catch up', async ({
  page,
  cluster,
}) => {
  await cluster.api.createGraph({ params: cluster.graph('before_cut') });
  const proxy = await startProxy(cluster.coordinators[0].url);
  const { expectNoReload } = await open(page, `${proxy.url}/`);
  const healthy = page.locator('[data-tone=good]');
  const banner = page.getByText(/This data is old\. The coordinator was last heard/);
  await expect(row(page, 'before_cut').locator(healthy)).toHaveCount(4);

  proxy.refuse(watchSockets);
  await expect(banner).toBeVisible();
  await expect(row(page, 'before_cut')).toContainText('Was ready');
  await expect(healthy).toHaveCount(0);
  await expect(page).toHaveTitle(/^\(offline\)/);
  await expectAccessible(page);
  await goTo(page, 'Graphs');
  await expect(page.getByRole('heading', { name: 'Graphs', exact: true })).toBeVisible();
  await expect(row(page, 'before_cut')).toContainText('Was ready');
  await expect(banner).toBeVisible();

  await cluster.api.createGraph({ params: cluster.graph('during_cut') });
  await expect(row(page, 'during_cut')).toHaveCount(0);
  proxy.heal();
  await expect(row(page, 'during_cut')).toContainText('Ready');
  await expect(banner).toBeHidden();
  await goTo(page, 'Overview');
  await expect(row(page, 'during_cut').locator(healthy)).toHaveCount(4);
  await expectNoReload();
  await proxy.stop();
});

test('an idle page asks the API for nothing', async ({ page, cluster }) => {
  await expect
    .poll(async () => (await cluster.api.getCluster({ params: cluster.params })).alerts.open)
    .toBe(0);
  let frames = 0;
  page.on('websocket', (socket) => socket.on('framereceived', () => frames++));
  await page.clock.install();
  await open(page, '/');
  await expect(page.getByText('Nothing needs attention')).toBeVisible();
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);

  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  // Other tests' clusters may still have an event, which is rightly read. A page that polls has no quiet stretch.
  await expect(async () => {
    requests.length = 0;
    // The page's clock runs ahead, in steps too short to look like a silent socket.
    for (let step = 0; step < 4; step++) {
      const heard = frames;
      await expect.poll(() => frames, { intervals: [20] }).toBeGreaterThan(heard);
      await page.clock.runFor(1500);
    }
    expect(requests.filter((url) => url.includes('/api/'))).toEqual([]);
  }).toPass({ timeout: 60_000 });
});

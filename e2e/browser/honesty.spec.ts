// The dashboard says what it knows, and no more.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from '@playwright/test';
import { graphOn, person } from '../support/builtin.ts';
import { startProxy } from '../support/proxy.ts';
import { startReceiver } from '../support/receivers.ts';
import { numbered, standInFleet } from '../support/stand-in-fleet.ts';
import { goTo, open, panel, row, test } from './fixtures.ts';

test('a verify says what it could not judge, a repair when it has mended, and a dialog that it was overtaken', async ({
  page,
  cluster,
}) => {
  const params = { ...cluster.graph('judged'), index: 'people' };
  if (!cluster.indexers.length) await cluster.addIndexer();
  const search = { people: { on: 'vertices' as const, label: 'person', properties: ['name'] } };
  await cluster.api.createGraph({
    params,
    body: { template: 'social', schema: { search }, index: { mode: 'deferred' } },
  });
  await open(page, '/search-index/?cluster=local&name=judged&index=people');
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  await expect(page.getByText('Current', { exact: true })).toBeVisible();
  await button('Pause').dblclick();
  await expect(button('Resume')).toBeEnabled();
  await graphOn(cluster.gateways[0], 'judged').ok(
    'POST',
    '/graph/vertices/batch',
    numbered('p', 30).map((name) => person(name)),
  );
  await button('Verify').click();
  const verify = panel(page, 'Verify');
  await expect(verify).toContainText('Not judged: 30 elements');
  await expect(verify.locator('[data-tone=good]')).toHaveCount(0);

  const { uid } = await cluster.api.getIndex({ params });
  await cluster.database.query('DELETE FROM index_work WHERE index = $1', [uid]);
  await button('Repair').click();
  await expect(verify).toContainText('Queued 30 differences');
  await expect(row(verify, '1:p1').first()).toBeVisible();
  await button('Resume').click();
  await expect(verify).toContainText('Mended 30 differences');

  await button('Change mode').click();
  await cluster.api.setIndexMode({ params, body: { mode: 'direct' } });
  await expect(page.getByRole('dialog')).toContainText('Someone else has just done this');
  await expect(button('Make it direct')).toBeDisabled();
  await cluster.api.dropGraph({ params });
});

test('a drain says who still uses the replica, and the history tells of a crash', async ({
  page,
  cluster,
}) => {
  await open(page, '/replica/?cluster=local&id=server-3');
  let calls = 0;
  page.on('request', (request) => (calls += Number(request.url().endsWith('/drain'))));
  cluster.gateways[0].freeze();
  await page.getByRole('button', { name: 'Drain', exact: true }).click();
  await page.getByRole('button', { name: 'Drain replica' }).dblclick();
  await expect(page.getByText('gateway-1 has not heard of the drain')).toBeVisible();
  cluster.gateways[0].thaw();
  await expect(page.getByText('No gateway uses it: safe to stop')).toBeVisible();
  expect(calls).toBe(1);
  await page.getByRole('button', { name: 'Undrain' }).click();
  await expect(page.getByRole('button', { name: 'Drain', exact: true })).toBeVisible();

  // While the coordinator is frozen, the server is back before anyone has missed it.
  cluster.coordinators[0].freeze();
  await cluster.servers[2].kill();
  await cluster.servers[2].start();
  cluster.coordinators[0].thaw();
  await open(page, '/activity/?cluster=local&kind=replica');
  await expect(page.getByText('server-3 crashed or was killed, and has come back')).toBeVisible();
});

test('with the coordinator away, a link leaves the page as it is', async ({ page, cluster }) => {
  const proxy = await startProxy(cluster.coordinators[0].url);
  const { expectNoReload } = await open(page, `${proxy.url}/replicas/`);
  await expect(row(page, 'server-1')).toBeVisible();
  proxy.refuse();
  await expect(page.getByText('This data is old')).toBeVisible();
  await page.getByRole('link', { name: 'server-1' }).click();
  await expect(page.getByText('so this page stays')).toBeVisible();
  await expect(row(page, 'server-1')).toContainText('Was live');
  await expectNoReload();
  await proxy.stop();
});

test('among 300 graphs the history keeps its story, and a search finds what was meant', async ({
  page,
  cluster,
}) => {
  const long = 'orders_of_a_customer_in_the_north_of_europe_';
  const graphs = [...numbered('t', 298), `${long}1`, `${long}2`];
  const fleet = await standInFleet(cluster.coordinators[0].url, {
    cluster: 'storied',
    graphs,
    replicas: ['east', 'west'],
  });
  await fleet.api.adoptGraphs({
    params: { cluster: 'storied' },
    body: { revision: 0, spaces: ['tenant_b'], graphs: [{ space: 'tenant_b', name: 't1' }] },
  });
  await fleet.join('west', 'Connection refused');
  await fleet.api.forgetReplica({ params: { cluster: 'storied', replica: 'west' } });

  await open(page, '/activity/?cluster=storied');
  await page.getByRole('button', { name: 'Each of 300 graphs is no longer on west' }).click();
  await expect(page.getByText(`DEFAULT/${long}2 is no longer on west.`)).toBeVisible();
  await expect(page.getByText('west cannot be used: Connection refused')).toBeVisible();
  for (const name of ['Replica', 'Cluster'])
    await page.getByRole('group', { name: 'Subject' }).getByRole('button', { name }).click();
  await page.getByLabel('Search events').fill('DECLARED ');
  await expect(page.locator('tbody tr')).toHaveText([/The cluster storied was declared/]);
  await page.getByLabel('To', { exact: true }).fill('2001-01-01T00:00');
  await expect(page.getByText('No event matches these filters')).toBeVisible();
  await open(page, '/activity/?cluster=storied&kind=graph');
  await page.getByRole('button', { name: 'Next' }).click();
  await page.reload();
  await expect(page.getByText('51–100')).toBeVisible();

  await goTo(page, 'Graphs');
  await expect(page.getByRole('heading', { name: 'Graphs', level: 1 })).toBeVisible();
  await page.getByLabel('Search by name').fill('orders ');
  await expect(page.getByRole('button', { name: /^All/ })).toHaveText(/All\s2$/);
  await expect(page.getByRole('link', { name: `${long}2` }).getByText('europe_2')).toBeInViewport({
    ratio: 1,
  });
  await page.getByLabel('Search by name').fill('tenant_b');
  await page.getByRole('link', { name: 'tenant_b/t1' }).click();
  await expect(page.getByRole('heading', { name: 'tenant_b/t1' })).toBeVisible();
  await page.getByRole('button', { name: 'Drop' }).click();
  await page.getByLabel('Type tenant_b/t1 to confirm').fill('t1');
  await expect(page.getByRole('button', { name: 'Drop graph' })).toBeDisabled();
  await fleet.stop();
});

test('the overview says when nobody is being told, and a phone shows what was refused', async ({
  page,
  cluster,
}) => {
  const receiver = await startReceiver();
  receiver.answer = (response) => response.writeHead(500).end();
  const sender = await cluster.addCoordinator({ env: { GRAPHWARDEN_WEBHOOK_URL: receiver.url } });
  const fleet = await standInFleet(cluster.coordinators[0].url, {
    cluster: 'untold',
    graphs: ['orders'],
    replicas: ['east'],
  });
  await fleet.report('east', ['orders'], { state: 'FAILED', error: 'No such store' });
  await open(page, '/?cluster=untold');
  const warning = page.getByRole('alert').filter({ hasText: 'Nobody is being told of alerts' });
  await expect(warning).toContainText('it answered 500', { timeout: 30_000 });
  receiver.heal();
  await expect(warning).toBeHidden({ timeout: 30_000 });

  const [{ id, summary }] = (
    await fleet.api.listAlerts({ query: { cluster: 'untold', kind: 'bindingFailed' } })
  ).items;
  await fleet.api.silenceAlert({ params: { id }, body: { for: '1m' } });
  await expect(
    fleet.api.forgetReplica({ params: { cluster: 'untold', replica: 'east' } }),
  ).rejects.toThrow();
  await page.setViewportSize({ width: 360, height: 740 });
  await open(page, '/activity/?cluster=untold&view=audit');
  for (const words of ['Refused (409)', summary])
    await expect(page.getByText(words)).toBeInViewport({ ratio: 1 });
  await Promise.all([fleet.stop(), sender.stop()]);
  receiver.stop();
});

test('an example from the API reference works, and a timeout has its bound', async ({
  page,
  cluster,
}) => {
  await open(page, '/reference/?cluster=local&operation=createGraph');
  await expect(page.getByText('at most 5m')).toBeVisible();
  await promisify(execFile)('sh', ['-c', await page.locator('pre').innerText()], {
    env: { PATH: process.env.PATH },
  });
  expect((await cluster.api.getGraph({ params: cluster.graph('example') })).status.ready).toBe(3);
  await cluster.api.dropGraph({ params: cluster.graph('example') });
});

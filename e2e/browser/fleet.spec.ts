import { expect } from '@playwright/test';
import { standInFleet } from '../support/stand-in-fleet.ts';
import type { StandInFleet } from '../support/stand-in-fleet.ts';
import { goTo, open, panel, row, test } from './fixtures.ts';

let stock: StandInFleet;

test.beforeAll(async ({ cluster }) => {
  stock = await standInFleet(cluster.coordinators[0].url, {
    cluster: 'stock',
    graphs: ['tenant_00', 'tenant_09', 'tenant_20'],
    replicas: ['east', 'west'],
    observe: true,
  });
});
test.afterAll(() => stock.stop());

test("the create form offers only the index settings that the cluster's engine has", async ({
  page,
  cluster,
}) => {
  const janus = await standInFleet(cluster.coordinators[0].url, {
    cluster: 'own_indexes',
    engine: 'janusgraph',
    graphs: [],
    replicas: ['solo'],
    capabilities: { searchBackends: ['engine'] },
  });
  const ownBackend = page.getByText('in its own index backend');
  const settings = page.getByRole('group', { name: /Search backend|Index mode/ });
  await open(page, '/graphs/new/?cluster=own_indexes');
  await expect(ownBackend).toBeVisible();
  await expect(settings).toHaveCount(0);
  await janus.stop();

  // A page gives up its first reads when its watch connects, so a response may never finish.
  const replicas = page.waitForEvent('requestfinished', (request) =>
    request.url().includes('stock/replicas'),
  );
  await open(page, '/graphs/new/?cluster=stock');
  await replicas;
  await page.getByRole('radio', { name: 'Social' }).check();
  await expect(settings.or(ownBackend)).toHaveCount(0);
});

test("markup in an engine's error stays text", async ({ page }) => {
  const error = '<b id="marked-up">No such store</b> &amp; <img src="/missing.png">';
  await stock.report('west', ['tenant_09'], { state: 'FAILED', error, attempts: 3 });
  await open(page, '/graph/?cluster=stock&space=DEFAULT&name=tenant_09');
  for (const name of ['Bindings', 'Open alerts'])
    await expect(panel(page, name)).toContainText(error);
  await expect(page.locator('#marked-up, main img')).toHaveCount(0);
  for (const section of ['Overview', 'Graphs', 'Failures', 'Activity']) {
    await goTo(page, section);
    await expect(page.getByRole('heading', { name: section, exact: true })).toBeVisible();
    await expect(page.getByRole('main')).toContainText(error);
    await expect(page.locator('#marked-up, main img')).toHaveCount(0);
  }
  await stock.report('west', ['tenant_09']);
});

test("a stale replica's page shows how its schema differs", async ({ page }) => {
  const schema = {
    properties: { name: 'text' as const },
    vertices: { person: { properties: ['name'] } },
  };
  await stock.report('east', ['tenant_20'], { state: 'STALE', fingerprint: 'behind', schema });
  await open(page, '/replica/?cluster=stock&id=east');
  const diff = panel(page, 'How its schema differs');
  await expect(row(diff, 'email').getByRole('cell')).toHaveText(['Property', 'text', 'Missing']);
  await expect(row(diff, 'person').getByRole('cell')).toHaveText([
    'Vertex label',
    'properties: email, name',
    'properties: name',
  ]);
  await stock.report('east', ['tenant_20']);
  await expect(diff).toBeHidden();
});

test('a replica that is expected back is drawn as restarting, and one that is not as lost', async ({
  page,
  cluster,
}) => {
  const fleet = await standInFleet(cluster.coordinators[0].url, {
    cluster: 'rolling',
    graphs: ['orders'],
    replicas: ['back', 'gone', 'well'],
  });
  await fleet.api.vacateReplica({ params: { cluster: 'rolling', replica: 'back' } });
  for (const replica of ['back', 'gone']) await fleet.join(replica, 'Connection refused');

  await open(page, '/graph/?cluster=rolling&space=DEFAULT&name=orders');
  const bindings = panel(page, 'Bindings');
  await expect(row(bindings, 'back')).toContainText('Restarting');
  await expect(row(bindings, 'gone')).toContainText('Lost');
  await goTo(page, 'Graphs');
  await expect(row(page, 'orders')).toContainText('back is restarting, gone is lost');
  await goTo(page, 'Replicas');
  await expect(row(page, 'back')).toContainText('1 restarting');
  await page.getByRole('link', { name: 'back', exact: true }).click();
  await expect(row(bindings, 'orders')).toContainText('Restarting');
  await expect(bindings).not.toContainText('Lost');
  await fleet.stop();
});

test('in an observed cluster, controls that change the engine are off and say why', async ({
  page,
}) => {
  await open(page, '/graph/?cluster=stock&space=DEFAULT&name=tenant_00');
  const button = (name: string) => page.getByRole('button', { name });
  for (const name of ['Drop', 'Edit schema']) {
    await expect(button(name)).toBeDisabled();
    await button(name).press('Enter');
    await expect(page.getByRole('dialog')).toHaveCount(0);
    await expect(button(name)).toHaveAccessibleDescription(/only observed/);
  }
  await goTo(page, 'Graphs');
  await expect(button('New graph')).toBeDisabled();
});

test('an address that leads nowhere says so', async ({ page }) => {
  for (const [address, words] of [
    ['/?cluster=nowhere', 'There is no cluster named nowhere'],
    ['/replica/?cluster=stock&id=north', 'There is no replica named north'],
    ['/alerts/?id=00000000-0000-4000-8000-000000000000', 'There is no such alert'],
    ['/graph/?name=not a name', 'must hold at most 100 letters'],
    ['/nowhere/', 'There is no page at this address'],
  ]) {
    await page.goto(address);
    await expect(page.getByText(words)).toBeVisible();
  }
});

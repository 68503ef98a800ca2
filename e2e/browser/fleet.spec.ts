import { expect } from '@playwright/test';
import { expectAccessible, goTo, open, panel, row, test } from './fixtures.ts';
import { scriptCluster } from './scripted-cluster.ts';

const graphs = Array.from({ length: 60 }, (_, place) => `tenant_${String(place).padStart(2, '0')}`);
let stock: Awaited<ReturnType<typeof scriptCluster>>;

test.beforeAll(async ({ cluster }) => {
  stock = await scriptCluster(cluster, {
    name: 'stock',
    graphs,
    replicas: ['east', 'west'],
    observe: true,
  });
});
test.afterAll(() => stock.stop());

test('the list is paged and filtered, and filters and theme outlive a reload', async ({ page }) => {
  await open(page, '/graphs/');
  await page.getByRole('button', { name: 'Cluster: local' }).click();
  await page.getByRole('menuitem', { name: 'stock' }).click();
  const names = page.getByRole('rowheader');
  await expect(page.getByText('1–50 of 60')).toBeVisible();
  await page.getByRole('button', { name: 'Next' }).click();
  await expect(names).toContainText(graphs.slice(50));
  await expect(names).toHaveCount(10);
  await expectAccessible(page);

  await page.getByRole('searchbox').pressSequentially('t_07');
  await page.getByRole('button', { name: /^Ready/ }).click();
  await expect(page).toHaveURL('/graphs/?cluster=stock&search=t_07&state=READY');
  await page.getByRole('button', { name: 'Switch between light and dark' }).click();
  await page.reload();
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(14, 16, 20)');
  await expect(names).toHaveText([/tenant_07/]);
  await page.getByRole('button', { name: /^Failed/ }).click();
  await expect(page.getByText('No graph matches these filters')).toBeVisible();
});

test('trouble comes first in the matrix, but not while its rows are being read', async ({
  page,
}) => {
  await open(page, '/?cluster=stock');
  const first = panel(page, 'Graphs by replica').getByRole('rowheader').first();
  await row(page, 'tenant_05').getByRole('link').press('Shift');
  await stock.report('west', ['tenant_05'], { state: 'FAILED', error: 'No space left' });
  await expect(row(page, 'tenant_05').getByRole('cell')).toHaveText(['Failed', 'Ready', 'Failed']);
  await expect(first).toHaveText('tenant_00');
  await row(page, 'tenant_05').getByRole('link').blur();
  await expect(first).toHaveText('tenant_05');
  await stock.report('west', ['tenant_05']);
});

test("markup in an engine's error stays text", async ({ page }) => {
  const error = '<b id="marked-up">No such store</b> &amp; <img src="/missing.png">';
  await stock.report('west', ['tenant_09'], { state: 'FAILED', error, attempts: 3 });
  await open(page, '/graph/?cluster=stock&space=DEFAULT&name=tenant_09');
  for (const name of ['Bindings', 'Open alerts'])
    await expect(panel(page, name)).toContainText(error);
  await expect(page.locator('#marked-up, main img')).toHaveCount(0);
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
  await expectAccessible(page);
  await stock.report('east', ['tenant_20']);
  await expect(diff).toBeHidden();
});

test('in an observed cluster, controls that change the engine are off and say why', async ({
  page,
}) => {
  await open(page, '/graph/?cluster=stock&space=DEFAULT&name=tenant_00');
  const button = (name: string) => page.getByRole('button', { name });
  for (const name of ['Drop', 'Add to schema']) {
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

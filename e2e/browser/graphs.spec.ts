import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from '@playwright/test';
import { findProgram } from '../support/programs.ts';
import { cells, expectAccessible, goTo, open, panel, row, test } from './fixtures.ts';

test('a graph is created from the form, and a killed server is reported and recovers, with no reload', async ({
  page,
  cluster,
}) => {
  const { expectNoReload } = await open(page, '/graphs/');
  await page.getByRole('link', { name: 'New graph' }).click();
  await page.getByLabel('Name', { exact: true }).fill('friends');
  await page.getByRole('radio', { name: 'Social' }).check();
  await page.getByRole('button', { name: 'Create graph' }).click();

  await expect(page.getByRole('list', { name: 'Replicas' }).getByRole('listitem')).toHaveText([
    /server-1Ready/,
    /server-2Ready/,
    /server-3Ready/,
  ]);
  await expect(page.getByText('friends is ready on 3 replicas')).toBeVisible();
  await expect(page.getByRole('list', { name: 'Steps' }).getByText(': done')).toHaveCount(4);
  await expectAccessible(page);

  await goTo(page, 'Overview');
  const states = cells(row(page, 'friends'));
  await expect(states).toHaveText(['Ready', 'Ready', 'Ready', 'Ready']);
  await expect(panel(page, 'Gateways')).toContainText(cluster.gateways[0].url);
  await cluster.servers[1].kill();
  await expect(states).toHaveText(['Degraded', 'Ready', 'Lost', 'Ready']);
  await expect(panel(page, 'Open alerts').getByRole('article')).toContainText('server-2');
  await expect(page).toHaveTitle(/^\(1\) Overview/);
  await expectAccessible(page);

  await cluster.servers[1].start();
  await expect(states).toHaveText(['Ready', 'Ready', 'Ready', 'Ready']);
  await expect(page.getByText('Nothing needs attention')).toBeVisible();
  await expect(page).toHaveTitle(/^Overview/);
  await expectNoReload();
});

test('the form names each mistake as it is typed, and sends nothing', async ({ page, cluster }) => {
  await cluster.api.createGraph({ params: cluster.graph('taken') });
  await open(page, '/graphs/new/');
  const name = page.getByLabel('Name', { exact: true });
  const schema = page.getByLabel('Schema', { exact: true });
  await expect(page.getByRole('radio', { name: 'OpenSearch' })).toBeDisabled();
  await expect(page.getByRole('radio', { name: 'Deferred' })).toBeEnabled();
  await name.fill('Not a name');
  await expect(name).toHaveAccessibleDescription(/must start with a lower-case letter/);
  await name.fill('taken');
  await expect(name).toHaveAccessibleDescription('A graph named taken exists already.');
  await name.fill('mistaken');
  await schema.fill('{"vertices": {"person": {"properties": ["age"]}}}');
  await expect(schema).toHaveAccessibleDescription(/refers to "age", which is not a property/);
  await name.press('Enter');
  await expect(schema).toBeFocused();
  await expectAccessible(page);
  await expect(cluster.api.getGraph({ params: cluster.graph('mistaken') })).rejects.toMatchObject({
    problem: { status: 404 },
  });
});

test('the curl command makes the graph that the form describes', async ({ page, cluster }) => {
  test.skip(!findProgram('curl'));
  await open(page, '/graphs/new/');
  await page.getByLabel('Name', { exact: true }).fill('by_curl');
  await page.getByLabel('Schema', { exact: true }).fill(`{"properties": {"it's $HOME": "text"}}`);
  await promisify(execFile)('sh', ['-c', await page.locator('pre').innerText()], {
    env: { PATH: process.env.PATH },
  });
  const graph = await cluster.api.getGraph({ params: cluster.graph('by_curl') });
  expect(graph.schema?.properties).toEqual({ "it's $HOME": 'text' });
});

test("a refused create shows the engine's words, and can be edited and sent again", async ({
  page,
}) => {
  await open(page, '/graphs/new/');
  const settings = page.getByLabel('Engine settings');
  await page.getByLabel('Name', { exact: true }).fill('second_try');
  await page.getByRole('radio', { name: 'Social' }).check();
  await settings.fill('colour: red');
  await page.getByRole('button', { name: 'Create graph' }).click();
  await expect(
    page.getByRole('alert').filter({ hasText: 'The engine refused to create second_try' }),
  ).toContainText('colour');
  await expect(page.getByText('Roll back: done')).toBeVisible();

  await page.getByRole('button', { name: 'Edit and resend' }).click();
  await expect(settings).toHaveValue('colour: red');
  await settings.clear();
  await expect(page.locator('[aria-invalid=true]')).toHaveCount(0);
  await page.getByRole('button', { name: 'Create graph' }).click();
  await expect(page.getByText('second_try is ready on 3 replicas')).toBeVisible();
});

test('a drop needs the name typed, works by keyboard, and is recorded', async ({
  page,
  cluster,
}) => {
  await cluster.api.createGraph({ params: cluster.graph('doomed') });
  await open(page, '/graph/?cluster=local&space=DEFAULT&name=doomed');
  await page.getByRole('button', { name: 'Drop' }).press('Enter');
  await page.keyboard.type('doome');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('button', { name: 'Drop graph' })).toBeDisabled();
  expect((await cluster.api.getGraph({ params: cluster.graph('doomed') })).status.state).toBe(
    'READY',
  );
  await page.keyboard.type('d');
  await page.keyboard.press('Enter');
  await expect(page.getByText('There is no graph named doomed')).toBeVisible();

  await page.getByRole('link', { name: 'All activity' }).click();
  await expect(page.getByRole('heading', { name: 'Activity' })).toBeVisible();
  await page.getByRole('combobox', { name: 'Event' }).selectOption('graph.dropping');
  await expect(page.locator('tbody tr')).toHaveText([/doomed.*dashboard$/]);
});

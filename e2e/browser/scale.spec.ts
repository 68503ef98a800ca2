import { expect } from '@playwright/test';
import type { Locator } from '@playwright/test';
import { numbered, standInFleet } from '../support/stand-in-fleet.ts';
import type { StandInFleet } from '../support/stand-in-fleet.ts';
import { cells, expectAccessible, goTo, open, panel, row, test } from './fixtures.ts';

const FAILED = { state: 'FAILED', error: 'No space left' } as const;
const graphs = numbered('tenant_', 300);
let fleet: StandInFleet;

test.beforeAll(async ({ cluster }) => {
  const plan = { cluster: 'wide', graphs, replicas: numbered('node-', 8) };
  fleet = await standInFleet(cluster.coordinators[0].url, plan);
});
test.afterAll(() => fleet.stop());

const topOf = async (element: Locator) => (await element.boundingBox())!.y;

test('a long list reads and draws only what is in view, and Back returns to the same rows', async ({
  page,
}) => {
  const limits: number[] = [];
  const frames: string[] = [];
  page.on('request', (request) => {
    const { pathname, searchParams } = new URL(request.url());
    if (pathname.endsWith('/graph-summaries')) limits.push(Number(searchParams.get('limit')));
  });
  page.on('websocket', (socket) =>
    socket.on('framereceived', ({ payload }) => frames.push(String(payload))),
  );
  await open(page, '/graphs/?cluster=wide');
  await expect(page.getByRole('grid')).toHaveAttribute('aria-rowcount', '301');
  await page.getByRole('grid').hover();
  await page.mouse.wheel(0, 200 * 36);
  await expect(row(page, 'tenant_205')).toBeInViewport();
  expect(await page.getByRole('row').count()).toBeLessThan(35);
  expect(Math.max(...limits)).toBeLessThanOrEqual(60);

  await fleet.report('node-1', graphs, { state: 'LOADING' });
  await expect(row(page, 'tenant_205')).toContainText('node-1 is loading');
  await fleet.report('node-1', graphs);
  await expect(row(page, 'tenant_205')).toContainText('Ready8 of 8');
  // Meanwhile the clusters of earlier tests lose their replicas.
  const changes = frames
    .filter((frame) => !/^\{"type":"(vitals|indexes|heartbeat)"/.test(frame))
    .map((frame) => frame.replaceAll(/\{"kind":"\w+","cluster":"(?!wide")[^{}]*\},?/g, ''));
  expect(changes.join('').length, 'the bytes that told of 600 changes').toBeLessThan(5000);

  await row(page, 'tenant_205').getByRole('link').click();
  await expect(page.getByRole('heading', { name: 'tenant_205' })).toBeVisible();
  await page.goBack();
  await expect(row(page, 'tenant_205')).toBeInViewport();

  await page.getByRole('searchbox').pressSequentially('t_207');
  await page.getByRole('button', { name: /^Ready/ }).click();
  await expect(page).toHaveURL('/graphs/?cluster=wide&search=t_207&state=READY');
  await expect(page.getByRole('rowheader')).toHaveText(['tenant_207']);
  await page.getByRole('button', { name: 'Switch between light and dark' }).click();
  await page.reload();
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(14, 16, 20)');
  await expect(page.getByRole('rowheader')).toHaveText(['tenant_207']);
  await page.getByRole('button', { name: /^Failed/ }).click();
  await expect(page.getByText('No graph matches these filters')).toBeVisible();
});

test('trouble comes first in the matrix, but nothing moves while it is being read', async ({
  page,
}) => {
  await open(page, '/?cluster=wide');
  const matrix = panel(page, 'Graphs by replica');
  const first = matrix.getByRole('rowheader').first();
  const firstReplica = matrix.getByRole('columnheader').nth(2);
  await row(matrix, 'tenant_5').hover();
  const top = await topOf(row(matrix, 'tenant_5'));

  // So many fail that the rows in view are pushed far out of the part of the list that is read.
  await fleet.report('node-7', graphs.slice(200), FAILED);
  await expect(panel(page, 'Open alerts').getByRole('article')).toContainText('No space left');
  await fleet.report('node-2', ['tenant_5'], { state: 'LOADING' });
  await expect(cells(row(matrix, 'tenant_5')).nth(2).getByRole('img')).toHaveAccessibleName(
    'Loading',
  );
  await expect(matrix.getByRole('button', { name: 'Sort again' })).toBeVisible();
  await expect(first).toHaveText('tenant_1');
  await expect(firstReplica).toContainText('node-1');
  await expect(matrix.locator('.line-through')).toHaveCount(0);
  await expect.poll(() => topOf(row(matrix, 'tenant_5'))).toBe(top);

  await page.getByRole('heading', { name: 'Overview' }).hover();
  await expect(first).toHaveText('tenant_201');
  await expect(firstReplica).toContainText('node-7');

  await open(page, '/alerts/?cluster=local');
  await page.getByRole('button', { name: /Cluster: local Trouble in/ }).click();
  const choice = page.getByRole('menuitem', { name: 'wide' });
  await expect(choice).toContainText('100 graphs failed');
  await expectAccessible(page);
  await choice.click();
  await expect(page).toHaveURL('/alerts/?cluster=wide');
  await page.getByRole('searchbox').fill('no SPACE');
  await expect(page.getByRole('article')).toHaveCount(1);
  await page.getByRole('searchbox').fill('something else');
  await expect(page.getByText('No alert matches these filters')).toBeVisible();
  await goTo(page, 'Failures');
  await expect(page.getByText('100 bindings')).toBeVisible();
  // A list that shrinks far above the place that it was scrolled to shows what is left.
  await page.getByRole('grid').press('End');
  await expect(row(page, 'tenant_300')).toBeVisible();
  await fleet.report('node-7', graphs.slice(201));
  await page.getByRole('button', { name: 'Sort again' }).press('Enter');
  await expect(page.getByRole('rowheader')).toHaveText(['tenant_201']);
  await fleet.report('node-7', ['tenant_201']);
  await fleet.report('node-2', ['tenant_5']);
  await expect(page.getByText('No binding is failed or stale')).toBeVisible();
});

test('an alert that comes and goes above a row does not move it', async ({ page }) => {
  await open(page, '/graph/?cluster=wide&name=tenant_9');
  const binding = row(panel(page, 'Bindings'), 'node-2');
  await expect(panel(page, 'History').getByRole('listitem').first()).toBeVisible();
  await binding.hover();
  const top = await topOf(binding);
  await fleet.report('node-5', ['tenant_9'], FAILED);
  await expect(panel(page, 'Open alerts')).toContainText('No space left');
  await expect.poll(() => topOf(binding)).toBeCloseTo(top, 0);
  await fleet.report('node-5', ['tenant_9']);
  await expect(panel(page, 'Open alerts')).toBeHidden();
  await expect.poll(() => topOf(binding)).toBeCloseTo(top, 0);
});

test('everything is reached by keyboard', async ({ page }) => {
  const { keyboard } = page;
  const heading = page.getByRole('heading', { level: 1 });
  const cursor = page.locator('[data-cursor]');
  const { expectNoReload } = await open(page, '/?cluster=wide');
  await expect(row(page, 'tenant_1')).toBeVisible();
  await keyboard.press('Tab');
  await expect(page.getByRole('link', { name: 'Skip to the page' })).toBeInViewport();
  await keyboard.press('Enter');
  await keyboard.press('Tab');
  await expect(page.getByRole('link', { name: 'New graph' })).toBeFocused();

  await keyboard.press('/');
  await keyboard.type('tenant_2');
  await expect(page).toHaveURL(/search=tenant_2/);
  await expect(page.getByText('111 graphs')).toBeVisible();
  for (const key of ['ArrowDown', 'End', 'k']) await keyboard.press(key);
  await expect(cursor).toHaveText('tenant_298');
  await keyboard.type('lll');
  await expect(cursor).toBeInViewport();
  await expect(page.getByText('tenant_298 on node-2: Ready')).toBeVisible();
  await keyboard.press('Tab');
  await expect(page.locator('[role=grid]:focus-within')).toHaveCount(0);
  await page.getByRole('grid').press('Enter');
  await expect(heading).toHaveText('tenant_298');

  await keyboard.type('gr');
  await expect(heading).toHaveText('Replicas');
  await expect(row(page, 'node-1')).toBeVisible();
  await keyboard.type('jjjk');
  await expect(row(page, 'node-2')).toBeFocused();
  await keyboard.press('Enter');
  await expect(heading).toHaveText('node-2');

  await keyboard.press('Control+k');
  await page.getByRole('combobox', { name: 'Jump to' }).fill('tenant_17');
  await keyboard.press('Enter');
  await expect(heading).toHaveText('tenant_17');
  await keyboard.press('/');
  await page.getByRole('combobox', { name: 'Jump to' }).fill('node');
  await expect(page.getByRole('option', { selected: true })).toContainText('node-1');
  await keyboard.press('ArrowDown');
  await expect(page.getByRole('option', { selected: true })).toContainText('node-2');
  await expectAccessible(page);
  await keyboard.press('Escape');

  await expect(page.getByRole('dialog')).toBeHidden();
  await keyboard.press('?');
  await page.getByRole('checkbox', { name: 'single character' }).press('Space');
  await expectAccessible(page);
  await keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toBeHidden();
  await keyboard.type('go?');
  await keyboard.press('Control+k');
  await expect(page.getByRole('dialog', { name: 'Jump to' })).toBeVisible();
  await expect(page).toHaveURL(/name=tenant_17/);
  await expectNoReload();
});

import { expect } from '@playwright/test';
import { expectAccessible, goTo, open, panel, row, test } from './fixtures.ts';

test('a newcomer pauses an index, sees its backlog rise and drain, and finds the vertex', async ({
  page,
  cluster,
}) => {
  const graph = cluster.graph('searched');
  await cluster.addIndexer();
  await cluster.api.createGraph({
    params: graph,
    body: {
      template: 'social',
      schema: { search: { people: { on: 'vertices', label: 'person', properties: ['name'] } } },
      index: { mode: 'deferred' },
    },
  });
  await open(page, '/graph/?name=searched');
  const listed = row(panel(page, 'Search indexes'), 'people');
  await expect(listed).toContainText('Current');
  await expect(panel(page, 'Schema')).toContainText('person vertices · name');
  await listed.getByRole('button', { name: 'Pause' }).click();
  await expect(listed).toContainText('Paused');

  const adding = page.getByRole('form', { name: 'Add a vertex' });
  const searching = page.getByRole('form', { name: 'Search' });
  async function search(words: string) {
    await searching.getByLabel('Words').fill(words);
    await searching.getByRole('button', { name: 'Search' }).click();
  }
  for (const name of ['ada', '<b>grace</b>']) {
    await adding.getByLabel('name', { exact: true }).fill(name);
    await adding.getByRole('button', { name: 'Add vertex' }).click();
    await expect(adding).toContainText(`Wrote 1:${name}.`);
  }
  await expect(listed.getByRole('cell', { name: '2', exact: true })).toBeVisible();
  const sampled = () => cluster.api.getIndexSamples({ params: { ...graph, index: 'people' } });
  await expect.poll(async () => (await sampled()).samples.at(-1)?.backlog).toBe(2);
  await search('grace');
  await expect(searching).toContainText('Found 0 elements. Some writes were still queued.');

  await goTo(page, 'Indexes');
  await page.getByRole('link', { name: 'people' }).click();
  const backlog = page.getByRole('group', { name: 'Backlog' });
  await expect(backlog.locator('[data-figure]')).toHaveText('2');
  await expect(panel(page, 'Dead letters')).toContainText('refused nothing');

  // From here the figures can only have come over the socket.
  await page.route('**/api/v1/**', (route) =>
    route.request().method() === 'GET' ? route.abort() : route.continue(),
  );
  await page.getByRole('button', { name: 'Resume' }).click();
  await expect(backlog.locator('[data-figure]')).toHaveText('0');
  await page.unrouteAll({ behavior: 'ignoreErrors' });

  await page.reload();
  await expect(backlog.locator('[data-figure]')).toHaveText('0');
  await expect(backlog).toContainText('Peak 2');
  await search('grace');
  await expect(searching.getByRole('listitem')).toHaveText(/^1:<b>grace<\/b>/);
  await page.getByRole('button', { name: 'Verify' }).click();
  await expect(panel(page, 'Verify')).toContainText('The index matched the graph');
  await expectAccessible(page);

  await cluster.api.dropGraph({ params: graph });
  await expect(page.getByText('searched has no search index named people')).toBeVisible();
});

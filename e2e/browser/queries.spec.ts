import { expect } from '@playwright/test';
import { graphOn, knows, person, vertexPath } from '../support/builtin.ts';
import { graphClient } from '../support/native.ts';
import { findProgram } from '../support/programs.ts';
import { runSnippet } from '../support/snippets.ts';
import { expectAccessible, open, panel, test } from './fixtures.ts';

test('an operator finds a costly request, stops one that hangs, blocks its digest, and sets a deadline', async ({
  page,
  cluster,
}) => {
  const params = cluster.graph('busy');
  await cluster.api.createGraph({ params, body: { template: 'social' } });
  const graph = graphOn(cluster.gateways[0], 'busy');
  await graph.post('/graph/vertices', person('Ada'));
  for (const name of ['Ada', 'Ada', 'Nobody']) await graph.get(vertexPath(`1:${name}`));
  const tab = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const rowOf = (shape: string) => page.getByRole('row').filter({ hasText: shape });

  await open(page, '/graph/?cluster=local&name=busy');
  await panel(page, 'Traffic').getByRole('link', { name: 'Queries' }).click();
  await expect(page.getByText('No request is open')).toBeVisible();
  await tab('Digests');
  const read = rowOf('GET G/graph/vertices/?');
  await expect(read.getByRole('cell')).toContainText(['busy', '127.0.0.1', '3', '1'], {
    timeout: 20_000,
  });
  await expect(page.getByRole('main')).not.toContainText('Ada');
  await expect(page.getByRole('img', { name: 'Latency over time' })).toBeVisible();
  await expectAccessible(page);

  await tab('Running now');
  cluster.servers[0].freeze();
  try {
    const hung = graphClient(cluster.gateways[0].url, 'busy', {
      'x-graphwarden-replica': 'server-1',
    }).get('/graph/vertices', { label: 'person' });
    const listing = rowOf('GET G/graph/vertices (label)');
    await expect(listing).toContainText(/Running.*server-/);
    await listing.getByRole('button', { name: 'Stop' }).click();
    await expect(page.getByText('the server cannot be made to end it')).toBeVisible();
    expect((await hung).status).toBe(504);
    await expect(listing).toContainText('Abandoned');
  } finally {
    cluster.servers[0].thaw();
  }
  await tab('Slow log');
  await expect(rowOf('(label)')).toContainText('Stopped by dashboard', { timeout: 20_000 });

  await tab('Digests');
  await read.getByRole('button', { name: 'Block' }).click();
  await page.getByRole('button', { name: 'Block digest' }).click();
  await expect(read).toContainText('Blocked');
  await expect.poll(async () => (await graph.get(vertexPath('1:Ada'))).status).toBe(403);
  await tab('Guards');
  await tab('Unblock');
  await expect.poll(async () => (await graph.get(vertexPath('1:Ada'))).status).toBe(200);
  await tab('Change');
  await page.getByLabel('Deadline').fill('2');
  await expect(page.getByRole('button', { name: 'Save guards' })).toBeDisabled();
  await page.getByLabel('Deadline').fill('2s');
  await tab('Save guards');
  await expect(panel(page, 'Limits')).toContainText('A deadline of 2s');
  await cluster.api.dropGraph({ params });
});

test("a newcomer runs a graph's snippets, browses what they wrote, and expands a vertex", async ({
  page,
  cluster,
}) => {
  const label = 'it\'s "$HOME" \\ <b>';
  const params = cluster.graph('tried');
  const schema = {
    properties: { 'a b': 'text', n: 'long' },
    vertices: { [label]: { properties: ['a b', 'n'], key: ['a b'], required: ['n'] } },
  } as const;
  await cluster.api.createGraph({ params, body: { schema: schema as any } });
  await open(page, '/graph/?cluster=local&name=tried');
  const connect = panel(page, 'Connect');
  await expect(connect).toContainText(cluster.gateways[0].url);
  for (const [client, program] of [
    ['curl', 'sh'],
    ['Python', findProgram('python3')],
    ['JavaScript', process.execPath],
  ] as const) {
    if (!program) continue;
    await connect.getByRole('button', { name: client, exact: true }).click();
    expect(await runSnippet(client, await connect.locator('pre').innerText(), [program])).toContain(
      `from ${client}`,
    );
  }
  await page.getByRole('link', { name: 'Console' }).click();
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await expect(
    panel(page, 'Result').getByRole('row').filter({ hasText: 'from curl' }),
  ).toContainText(label);
  await page.getByRole('button', { name: 'Run on every replica' }).click();
  await expect(page.getByText('All 3 replicas gave the same answer')).toBeVisible();
  await cluster.api.dropGraph({ params });

  const social = cluster.graph('pictured');
  await cluster.api.createGraph({
    params: social,
    body: {
      template: 'social',
      schema: {
        vertices: { star: { properties: ['name'], id: 'string' } },
        edges: { likes: { from: 'star', to: 'person' } },
      },
    },
  });
  const graph = graphOn(cluster.gateways[0], 'pictured');
  const ids = await graph.ok('POST', '/graph/vertices/batch', [
    person('Ada'),
    person('Bob'),
    { label: 'star', id: 'sun', properties: {} },
  ]);
  await graph.ok('POST', '/graph/edges/batch', [
    { label: 'likes', outV: 'sun', inV: ids[0], properties: {} },
    { ...knows('', ''), outV: ids[0], inV: ids[1] },
  ]);
  await open(page, '/console/?cluster=local&name=pictured');
  await page.getByLabel('Label').selectOption('star');
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await page.getByRole('button', { name: 'JSON' }).click();
  await expect(panel(page, 'Result')).toContainText('"id": "sun"');
  await page.getByRole('button', { name: 'Picture' }).click();
  const alone = page.getByRole('img', { name: 'Picture of 1 vertex and 0 edges' });
  await expect(alone.locator('canvas').first()).toBeVisible();
  await alone.click();
  await expect(page.getByRole('img', { name: 'Picture of 2 vertices and 1 edge' })).toBeVisible();
  await page.getByLabel('Show the neighbours of').selectOption({ label: 'Ada (person)' });
  await expect(page.getByRole('img', { name: 'Picture of 3 vertices and 2 edges' })).toBeVisible();
  await expectAccessible(page);

  const replica = { ...cluster.params, replica: 'server-2' };
  await cluster.api.drainReplica({ params: replica });
  await open(page, '/replica/?cluster=local&id=server-2');
  await expect(page.getByText('No gateway uses it: safe to stop')).toBeVisible();
  await open(page, '/console/?cluster=local&name=pictured');
  await page.getByRole('button', { name: 'Run on every replica' }).click();
  await expect(page.getByText('Not every answer could be compared')).toBeVisible();
  await cluster.api.undrainReplica({ params: replica });
  await cluster.api.dropGraph({ params: social });
});

test('the guards are not shown in part when a read of them fails', async ({ page }) => {
  await page.route('**/guards/graphs*', (route) => route.abort());
  await open(page, '/queries/?view=guards');
  await expect(page.getByRole('main')).toContainText('Could not load the graphs’ guards');
  await expect(page.getByText('None is blocked')).toHaveCount(0);
});

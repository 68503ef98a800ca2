import { expect } from '@playwright/test';
import { expectAccessible, open, panel, row, test } from './fixtures.ts';

// The rows are written as an indexer on JanusGraph writes them, so that the pages need no Java.
test("an engine's index shows its lag, and why it is unprotected or cannot be deferred", async ({
  page,
  cluster,
}) => {
  const { query } = cluster.database;
  const graph = cluster.graph('followed');
  const { uid } = await cluster.api.createGraph({ params: graph, body: { template: 'social' } });
  await query(
    `WITH live AS (INSERT INTO indexers VALUES ('local', 'played', '{engine}', now() + interval '1 hour')),
     follower AS (INSERT INTO index_followers (graph, cluster, step, "readTo") VALUES ($1, 'local', $1, now())),
     deferral AS (
       INSERT INTO graph_deferrals (graph, cluster, "whyNotDeferred", shielded, "shieldAddresses")
       VALUES ($1, 'local', 'Set index.search.hostname to a <b>shield</b>.', '{}', '{}'))
     INSERT INTO search_indexes (id, cluster, graph, name, definition, backend, mode, phase)
     VALUES ($1, 'local', $1, 'mixed', '{"on":"vertices","properties":["name"]}', 'engine', 'direct', 'ready')`,
    [uid],
  );
  const follow = (change: string, ...values: unknown[]) =>
    query(`UPDATE index_followers SET ${change}`, values);
  const figure = (name: string) => page.getByRole('group', { name }).locator('[data-figure]');

  await open(page, '/search-index/?name=followed&index=mixed');
  await expect(figure('Lag behind the log')).toHaveText(/^\d/);
  await expect(
    page.getByText('Set index.search.hostname to a <b>shield</b>.').first(),
  ).toBeVisible();
  await expect(page.getByRole('button', { name: 'Change mode' })).toBeDisabled();
  await expect(panel(page, 'Try it')).toHaveCount(0);

  await follow(`"readTo" = now() - interval '5 minutes', error = 'No server answers.'`);
  await expect(page.getByRole('alert').filter({ hasText: 'cannot read' })).toContainText(
    'No server answers.',
  );
  await expect(figure('Backlog')).toHaveText('Unknown');
  const lag = page.getByRole('group', { name: 'Lag behind the log' });
  await expect(lag.locator('canvas')).toBeVisible();
  await expect(lag).toContainText(/Peak [56]m/);
  await expectAccessible(page);

  await follow(`"readTo" = NULL, error = NULL, gap = $1, "gapSince" = now()`, {
    ...{ reason: 'logDisabled', setting: 'tx.log-tx=true' },
    ...{ message: 'The log is off.', advice: 'Turn it on.' },
  });
  await expect(page.getByRole('alert').filter({ hasText: 'The log is off.' })).toContainText(
    'tx.log-tx=true',
  );
  await open(page, '/indexes/');
  await expect(row(page, 'mixed')).toContainText(/Unprotected\s*Unknown/);

  await follow(`"readTo" = now() + interval '1 hour', gap = NULL`);
  await expect(row(page, 'mixed')).toContainText(/Current\s*0/);
  await query(
    `WITH gone AS (DELETE FROM indexers WHERE id = 'played') DELETE FROM search_indexes WHERE id = $1`,
    [uid],
  );
  await cluster.api.dropGraph({ params: graph });
});

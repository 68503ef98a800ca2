import { expect } from '@playwright/test';
import { standInFleet } from '../support/stand-in-fleet.ts';
import { until } from '../support/until.ts';
import { expectAccessible, open, test } from './fixtures.ts';

test('an alert names dead instances, and its button closes those that are ticked or shows the refusal', async ({
  page,
  cluster,
}) => {
  const openedAt = '2024-01-01T00:00:00.000Z';
  const instances = [
    { id: 'killed1', graph: 'sales', openedAt, stuckIndexes: ['<b>byName</b>'] },
    { id: 'loader1', graph: 'sales', openedAt, stuckIndexes: [] },
  ];
  const words = { summary: 'Dead.', detail: null, advice: 'Close them.', graph: null };
  const fleet = await standInFleet(cluster.coordinators[0].url, {
    cluster: 'with_dead',
    engine: 'janusgraph',
    graphs: ['sales'],
    replicas: ['only'],
    findings: [{ kind: 'deadInstance', severity: 'warning', ...words, instances }],
  });
  const params = { cluster: 'with_dead', replica: 'only' };
  async function answer(error: string | null) {
    const asked = await until('the replica is asked', async () => {
      const { closing } = await fleet.api.getReplica({ params });
      return closing?.outcome === null && closing;
    });
    const outcome = { closed: error ? [] : asked.instances, error, refused: error !== null };
    const body = { incarnation: asked.incarnation, closing: asked.id, outcome };
    await fleet.api.reportClosing({ params, body });
    return asked.instances;
  }

  try {
    await open(page, '/alerts/?cluster=with_dead');
    const alert = page.getByRole('article').filter({ hasText: 'loader1 (sales)' });
    await expect(alert).toContainText('<b>byName</b>');
    await alert.getByRole('button', { name: 'Close instances' }).click();
    const dialog = page.getByRole('dialog');
    await dialog.getByRole('button', { name: 'Close 2 instances' }).click();
    expect(await answer('loader1 belongs to a server that runs.')).toEqual(['killed1', 'loader1']);
    await expect(dialog).toContainText('loader1 belongs to a server that runs.');
    await expectAccessible(page);

    await dialog.getByRole('checkbox', { name: /loader1/ }).uncheck();
    await dialog.getByRole('button', { name: 'Close 1 instance' }).click();
    expect(await answer(null)).toEqual(['killed1']);
    await expect(dialog).toBeHidden();
    await expect(alert).not.toContainText('killed1');
  } finally {
    await fleet.stop();
  }
});

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { root } from '../support/scratch.ts';
import { numbered, standInFleet } from '../support/stand-in-fleet.ts';
import { expectAccessible, open, test } from './fixtures.ts';

const LONG = 'a_graph_with_a_name_as_long_as_a_create_allows_1';

/** For each page: its parameters, and words that show once it has drawn its data. */
const PAGES: Record<string, [query: string, words: string]> = {
  '/': ['cluster=troubled', 'Needs attention'],
  '/activity/': ['cluster=troubled', 'cannot be bound'],
  '/alerts/': ['cluster=troubled', 'What to do'],
  '/console/': ['cluster=local&name=audited', 'Run on every replica'],
  '/failures/': ['cluster=troubled', '2 bindings'],
  '/graph/': [`cluster=troubled&name=${LONG}`, 'What to do'],
  '/graphs/': ['cluster=troubled', '3 graphs'],
  '/graphs/new/': ['cluster=local', 'Search backend'],
  '/indexes/': ['cluster=local', 'everyone'],
  '/queries/': ['cluster=local&view=guards', 'None is blocked'],
  '/reference/': ['operation=listGraphs', 'In the query'],
  '/replica/': ['cluster=troubled&id=node-2', 'How its schema differs'],
  '/replicas/': ['cluster=troubled', 'node-8'],
  '/schema/': ['cluster=local&space=DEFAULT&name=audited', 'The graph has this schema already'],
  '/search-index/': ['cluster=local&name=audited&index=everyone', 'Dead letters'],
};

test('every page passes axe in both themes, and fits a phone', async ({ page, cluster }) => {
  test.slow();
  const files = readdirSync(join(root, 'app'), { recursive: true, encoding: 'utf8' });
  const paths = files.flatMap((file) => (file.endsWith('page.tsx') ? `/${file.slice(0, -8)}` : []));
  expect(Object.keys(PAGES).sort()).toEqual(paths.sort());

  const fleet = await standInFleet(cluster.coordinators[0].url, {
    cluster: 'troubled',
    graphs: [LONG, 'behind', 'well'],
    replicas: numbered('node-', 8),
  });
  const error = `IOException: /var/lib/${'store/'.repeat(30)} is full`;
  await fleet.report('node-1', [LONG], { state: 'FAILED', error, attempts: 2 });
  await fleet.report('node-2', ['behind'], { state: 'STALE', fingerprint: 'old', schema: {} });
  await fleet.report('node-3', ['well'], { state: 'LOADING' });
  await fleet.join('node-4', 'Connection refused');
  await fleet.api.drainReplica({ params: { cluster: 'troubled', replica: 'node-5' } });
  const search = { everyone: { on: 'vertices' as const, label: 'person', properties: ['name'] } };
  const params = cluster.graph('audited');
  await cluster.api.createGraph({ params, body: { template: 'social', schema: { search } } });

  for (const [path, [query, words]] of Object.entries({ ...PAGES, '/nowhere/': ['', 'no page'] })) {
    await page.setViewportSize({ width: 1360, height: 900 });
    await open(page, `${path}?${query}`);
    await expect(page.getByRole('main')).toContainText(words);
    await expectAccessible(page);
    await page.setViewportSize({ width: 360, height: 740 });
    await expect
      .poll(() => page.evaluate(() => document.documentElement.scrollWidth), `the width of ${path}`)
      .toBe(360);
  }
  await cluster.api.dropGraph({ params });
  await fleet.stop();
});

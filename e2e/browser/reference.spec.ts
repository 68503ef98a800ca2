import { expect } from '@playwright/test';
import { routes } from '../../server/contract/routes.ts';
import { open, panel, test } from './fixtures.ts';

test('the API reference has every route, with its fields, and can be searched and linked to', async ({
  page,
}) => {
  await open(page, '/reference/?cluster=nowhere');
  const operations = page.locator('[data-opens]');
  await expect(operations).toHaveCount(Object.keys(routes).length);

  await page.getByRole('searchbox').fill('put create a graph');
  await expect(panel(page, 'Graphs').locator(operations)).toHaveCount(1);
  await panel(page, 'Graphs').locator(operations).click();
  await expect(page).toHaveURL(/operation=createGraph/);
  await page.reload();
  const field = (name: string) =>
    page
      .getByRole('listitem')
      .filter({ hasText: new RegExp(`^${name}`) })
      .last();
  await expect(field('wait')).toContainText(
    '"none" | "one" | "quorum" | "all" · optional · default "all"',
  );
  await page.getByRole('button', { name: 'status', exact: true }).click();
  await expect(field('total')).toContainText('The replicas that report');
});

import { test as base, expect } from '@playwright/test';
import type { Page } from '@playwright/test';
import axe from 'axe-core';
import { startCluster } from '../support/cluster.ts';
import type { Cluster } from '../support/cluster.ts';

export const test = base.extend<object, { cluster: Cluster }>({
  /** One cluster for the whole run. A test leaves its servers live. */
  cluster: [
    async ({ launchOptions }, use) => {
      base.skip(!launchOptions.executablePath, 'Chromium is not installed.');
      const cluster = await startCluster({ gateways: 1 });
      await use(cluster);
      await cluster.stop();
    },
    { scope: 'worker', auto: true, timeout: 120_000 },
  ],
  baseURL: ({ cluster }, use) => use(cluster.coordinators[0].url),
  /** Every test also fails on an uncaught error, a breach of the content security policy, or a request to another host. */
  page: async ({ page }, use) => {
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('request', (request) => {
      if (new URL(request.url()).hostname !== '127.0.0.1') faults.push(request.url());
    });
    await page.addInitScript(() =>
      addEventListener('securitypolicyviolation', ({ violatedDirective, blockedURI }) => {
        throw new Error(`The policy's ${violatedDirective} blocked ${blockedURI}`);
      }),
    );
    await use(page);
    expect(faults).toEqual([]);
  },
});

/** Opens a page and waits until it is live. What it gives checks that it has not been loaded again. */
export async function open(page: Page, address: string) {
  await page.goto(address);
  await expect(page.locator('[data-connection=live]')).toBeVisible();
  const loadedAt = () => page.evaluate(() => performance.timeOrigin);
  const first = await loadedAt();
  return { expectNoReload: async () => expect(await loadedAt()).toBe(first) };
}

export function panel(page: Page, name: string) {
  return page.getByRole('region', { name, exact: true });
}

export function row(within: Page | ReturnType<typeof panel>, name: string) {
  const page = 'page' in within ? within.page() : within;
  return within
    .getByRole('row')
    .filter({ has: page.getByRole('rowheader', { name: new RegExp(`^${name}\\b`) }) });
}

/** A row's cells, in a table or a grid, without the one that names it. */
export function cells(of: ReturnType<typeof row>) {
  return of.locator('td:not([role=rowheader])');
}

export function goTo(page: Page, section: string) {
  return page.getByRole('navigation').getByRole('link', { name: section }).click();
}

/** Runs axe on the page as it stands. A theme changes only colours, so the second needs one rule. */
export async function expectAccessible(page: Page) {
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    const violations = await page.evaluate(
      async (options) => (await (window as any).axe.run(options)).violations as axe.Result[],
      // Describing each node that passes would take most of the time.
      { resultTypes: ['violations'], ...(colorScheme === 'dark' && { runOnly: 'color-contrast' }) },
    );
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    expect(found, `${page.url()} in the ${colorScheme} theme`).toEqual([]);
  }
}

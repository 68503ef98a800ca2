import type { Page } from '@playwright/test';
import { expect } from '@playwright/test';
import type { Cluster } from '../support/cluster.ts';
import { secrets, startGuardedCluster } from '../support/tokens.ts';
import { expectAccessible, open, test } from './fixtures.ts';

const GRAPH = 'space=DEFAULT&name=people';
const MARKUP = '<img src="/missing.png">';

/** The names of whatever changes something. */
const CONTROLS =
  /^(create|new graph|drop|drain|put back|undrain|forget|retry|try again now|acknowledge|silence|unmute|pause|resume|verify|repair|add|change)\b/i;

let guarded: Cluster;
let url: string;

test.beforeAll(async () => {
  guarded = await startGuardedCluster();
  url = guarded.coordinators[0].url;
  const search = { names: { on: 'vertices' as const, label: 'person', properties: ['name'] } };
  const params = guarded.graph('people');
  await guarded.api.createGraph({
    params,
    body: { template: 'social', schema: { search }, config: { description: MARKUP } },
  });
  // A replica that cannot bind gives the pages their alerts and failures, with the controls for those.
  const env = { GRAPHWARDEN_TOKEN: secrets.agent };
  await guarded.addServer({ flags: ['--max-graphs', 0], env });
  await guarded.untilGraph('people', 'FAILED');
  await expect.poll(async () => (await guarded.api.listAlerts({})).total).toBeGreaterThan(0);
});
test.afterAll(() => guarded?.stop());

async function signIn(page: Page, token: string) {
  await page.getByLabel('Token').fill(token);
  await page.getByRole('button', { name: 'Sign in' }).click();
}

const PAGES = [
  '/',
  '/alerts/',
  '/graphs/',
  '/graphs/new/',
  `/graph/?${GRAPH}`,
  '/replicas/',
  '/replica/?id=server-2',
  '/indexes/',
  `/search-index/?${GRAPH}&index=names`,
  '/failures/',
  '/activity/',
  '/reference/',
  '/no-such-page/',
];

async function controlsOn(page: Page, address: string) {
  await open(page, url + address);
  // Until the page knows its role, it shows no control to anyone.
  await expect(page.getByRole('button', { name: 'Sign out' })).toBeVisible();
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
  const main = page.getByRole('main');
  const named = { name: CONTROLS };
  return main.getByRole('button', named).or(main.getByRole('link', named)).allInnerTexts();
}

test('a viewer signs in, sees no control on any page, and is put out when the token is revoked', async ({
  page,
}) => {
  const body = { name: 'wallboard', role: 'viewer' } as const;
  const { secret } = await guarded.api.createToken({ body });
  await page.goto(`${url}/graph/?${GRAPH}`);
  await signIn(page, 'wrong');
  await expect(page.getByText('unknown, expired or revoked')).toBeVisible();
  await expectAccessible(page);
  await signIn(page, secrets.agent);
  await expect(page.getByText("An agent's token cannot sign in")).toBeVisible();
  await signIn(page, secret);
  await expect(page.getByRole('heading', { level: 1 })).toContainText('people');
  await expect(page.getByRole('main')).toContainText(JSON.stringify(MARKUP));
  await expect(page.getByText('Viewer, read-only')).toBeVisible();

  const readable = await page.evaluate(() =>
    JSON.stringify([document.cookie, localStorage, sessionStorage]),
  );
  expect(readable).not.toMatch(/gws?_/);
  for (const address of PAGES) expect(await controlsOn(page, address), address).toEqual([]);

  await guarded.api.revokeToken({ params: { name: 'wallboard' } });
  await expect(page.getByText('Your session has ended')).toBeVisible();
  await expect(page.getByRole('navigation')).toHaveCount(0);
});

test('an operator has the controls, is named in the audit trail, and signs out', async ({
  page,
}) => {
  const response = await page.goto(url);
  expect(response?.headers()['content-security-policy']).toMatch(
    /script-src 'self'( 'sha256-\S+')+;/,
  );
  await signIn(page, secrets.operator);
  await expect(page.locator('[data-connection=live]')).toBeVisible();
  for (const address of ['/alerts/', `/graph/?${GRAPH}`, `/search-index/?${GRAPH}&index=names`])
    expect(await controlsOn(page, address), address).not.toEqual([]);
  await page.getByRole('button', { name: 'Pause' }).click();
  // Leaving the page before the answer would have the call repeated.
  await expect(page.getByText(/^Paused .*names/).first()).toBeVisible();

  await open(page, `${url}/activity/`);
  await page.getByRole('button', { name: 'Audit trail' }).click();
  await expect(
    page.getByRole('row', { name: /olga Pause index DEFAULT\/people\/names Done/ }),
  ).toBeVisible();
  await expectAccessible(page);
  const vertex = { params: guarded.graph('people'), body: { label: MARKUP, properties: {} } };
  await expect(guarded.api.addVertex(vertex)).rejects.toThrow();
  await page.mouse.move(0, 0);
  await expect(page.getByText(`label=${MARKUP}`)).toBeVisible();

  const [{ id, summary }] = (await guarded.api.listAlerts({})).items;
  await guarded.api.silenceAlert({ params: { id }, body: { for: '2h' } });
  await expect(
    page.getByRole('row', { name: `olga Silence alert ${summary} for=2h` }),
  ).toBeVisible();

  await page.getByRole('button', { name: 'Sign out' }).click();
  await expect(page.getByLabel('Token')).toBeVisible();
  await page.reload();
  await expect(page.getByLabel('Token')).toBeVisible();
});

test("a script that is not one of the page's own does not run", async ({ context }) => {
  // Not the fixture's page, which fails a test at any breach.
  const page = await context.newPage();
  await page.goto(url);
  const blocked = page.evaluate(
    () =>
      new Promise((resolve) => {
        addEventListener('securitypolicyviolation', ({ blockedURI }) => resolve(blockedURI));
        document.head.append(Object.assign(document.createElement('script'), { text: 'ran = 1' }));
      }),
  );
  expect(await blocked).toBe('inline');
  expect(await page.evaluate(() => 'ran' in window)).toBe(false);
});

// `npm run docs` runs this with --update, which writes the pages.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { apiReference } from './api.ts';
import { cliReference } from './cli.ts';
import { limitsReference } from './limits.ts';
import { metricsReference } from './metrics.ts';
import { settingsReference } from './settings.ts';

test.each(
  Object.entries({
    api: apiReference,
    cli: cliReference,
    limits: limitsReference,
    metrics: metricsReference,
    settings: settingsReference,
  }),
)('docs/reference/%s.md says what the code does', async (name, generate) => {
  await expect(generate()).toMatchFileSnapshot(`../../docs/reference/${name}.md`);
});

test('every variable that the server reads is in a reference', () => {
  const flags = ['-rohE', '--exclude=*.test.ts', 'GRAPHWARDEN_[A-Z_]*[A-Z]\\b', 'server'];
  const names = new Set(execFileSync('grep', flags, { encoding: 'utf8' }).trim().split('\n'));
  const pages = cliReference() + settingsReference();
  // The first is for `npm run dev`, and the second goes from `up` to its own parts.
  expect([...names].filter((name) => !pages.includes(name)).sort()).toEqual([
    'GRAPHWARDEN_DASHBOARD_URL',
    'GRAPHWARDEN_UP_TOKENS',
  ]);
});

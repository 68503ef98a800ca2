// The commands of the guides that need no stock engine. The engines' folders have the others.
import { afterAll, expect, test } from 'vitest';
import { startReader } from './support/guide.ts';

const reader = startReader();
afterAll(() => reader.stop());

test('Try it', async () => {
  const printed = await reader.follow('docs/try.md');
  expect(printed).toMatch(/READY[^]*"vertices":\[{"id":"1:Ada Lovelace".*"complete":true/);
});

test('Find a slow query', async () => {
  const printed = await reader.follow('docs/queries.md');
  expect(printed).toMatch(/5s[^]*20/);
});

test('Deploy', async () => {
  const printed = await reader.follow('docs/deploy.md', { skip: /^(kubectl|helm) / });
  expect(printed).toMatch(/social[^]*fraud[^]*createToken[^]*server-2/);
});

import { expect, test } from 'vitest';
import { openSearchSettings } from './opensearch-settings.ts';

const read = (settings: Record<string, string>) =>
  openSearchSettings(
    Object.fromEntries(
      Object.entries(settings).map(([name, text]) => [`GRAPHWARDEN_OPENSEARCH_${name}`, text]),
    ),
  );

test('OpenSearch is used only when its address is set', () => {
  expect(read({ URL: '' })).toBeUndefined();
  expect(read({ URL: 'https://a:9200, https://b/search' })).toEqual({
    urls: ['https://a:9200/', 'https://b/search'],
    timeoutMs: 20_000,
  });
});

test.for<[Record<string, string>, string]>([
  [{ URL: 'admin:hunter2@a:9200' }, 'URL must be an address'],
  [{ URL: 'https://admin:hunter2@a' }, 'URL must not hold credentials'],
  [{ PASSWORD: 'hunter2' }, 'Set both'],
  [{ URL: 'http://a', CA_FILE: 'ca.pem' }, 'must begin with https://'],
  [{ CA_FILE: 'absent.pem' }, 'CA_FILE must name a PEM certificate file'],
  [{ CA_FILE: 'package.json' }, 'CA_FILE must name a PEM certificate file'],
  [{ TIMEOUT: '20' }, 'TIMEOUT must be a number with a unit'],
  [{ TIMEOUT: '2m' }, 'from 1ms to 1m'],
])('%j is refused, without showing a password', ([settings, message]) => {
  const start = () => read({ URL: 'https://a', ...settings });
  expect(start).toThrow(message);
  expect(start).not.toThrow('hunter2');
});

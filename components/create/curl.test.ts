import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { curlFor } from './curl.ts';

const ORIGIN = 'http://127.0.0.1:7400';
const params = { cluster: 'local', space: 'DEFAULT', name: 'shop' };

/** The arguments and the input that a real shell gives to curl. */
function throughShell(command: string) {
  const script = `curl() { printf '%s\\0' "$@"; cat; }\n${command}`;
  const args = execFileSync('sh', ['-c', script], { encoding: 'utf8', input: '' }).split('\0');
  return { input: args.pop()!, args };
}

test('the shell passes on every character of the body and the address', () => {
  const body = { config: { note: `it's "$HOME" \`echo a\` $(echo b) \\ !! 图\nJSON\n` } };
  const call = {
    params: { ...params, name: "o'k" },
    query: { wait: 'all', timeout: '30s' } as const,
    body,
  };
  const { args, input } = throughShell(curlFor(ORIGIN, call));
  expect(args).toEqual([
    ...[
      '-X',
      'PUT',
      `${ORIGIN}/api/v1/clusters/local/graphspaces/DEFAULT/graphs/o'k?wait=all&timeout=30s`,
    ],
    ...['-H', 'Content-Type: application/json', '--data-binary', '@-'],
  ]);
  expect(JSON.parse(input)).toEqual(body);
});

test('secrets are left out', () => {
  const body = { config: { 'jdbc.password': 'hunter2', store: 'shop' } };
  const { input } = throughShell(curlFor(ORIGIN, { params, body }));
  expect(JSON.parse(input).config).toEqual({ 'jdbc.password': '[hidden]', store: 'shop' });
});

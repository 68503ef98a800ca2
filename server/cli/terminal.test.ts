import { expect, test, vi } from 'vitest';
import type { GraphRow } from '../contract/state/views.ts';
import { statusLines } from './operate/progress.ts';
import { print } from './terminal.ts';

const ERROR = '<b>No store</b>\x1b]0;title\x07\x9b2J\u202e\r\nREADY';
const OBEYED = /[\p{Cc}\u202e]/u;

function printed(...lines: string[]) {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  print(...lines);
  const text = String(write.mock.calls[0]?.[0]);
  write.mockRestore();
  return text;
}

test.each(['FAILED', 'LOADING'])(
  "an engine's error stays one line of text beside a %s replica",
  (state) => {
    const replicas = [{ id: 'a', state, counted: true, error: ERROR }];
    const status = { state: 'FAILED', ready: 0, total: 1, error: ERROR, replicas };
    const lines = statusLines({ space: 'DEFAULT', name: 'g', generation: 1, status } as GraphRow);
    expect(lines.at(-1)).toMatch(/<b>No store<\/b>.* READY$/);
    expect(lines.join('')).not.toMatch(OBEYED);
  },
);

test('JSON is printed with no control character, and reads back the same', () => {
  const text = printed(JSON.stringify({ error: ERROR }, null, 2));
  expect(text.replaceAll('\n', '')).not.toMatch(OBEYED);
  expect(JSON.parse(text)).toEqual({ error: ERROR });
});

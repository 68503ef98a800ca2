import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../../../e2e/support/scratch.ts';
import { until } from '../../../e2e/support/until.ts';
import * as logs from '../../runtime/log.ts';
import { Supervised } from './supervisor.ts';

const log: string[] = [];

/** Runs in place of the program, and gives its pid for an address. */
const STAND_IN = `
  process.on('disconnect', () => process.exit());
  process.send({ url: String(process.pid) });
  console.error('standing in');
  await new Promise(() => {});`;

const logged = (words: string) =>
  until(`the log has ${words}`, () => log.some((line) => line.includes(words)));

test('a part that cannot be forked again is tried until it starts', async () => {
  const spy = vi.spyOn(logs, 'writeLog').mockImplementation((line) => void log.push(line));
  onTestFinished(() => spy.mockRestore());
  const node = process.execPath;
  const loop = join(scratchFolder(), 'loop');
  symlinkSync(loop, loop);
  const part = new Supervised('part', [], {
    NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(STAND_IN)}`,
  });
  onTestFinished(() => {
    process.execPath = node;
    return part.stop(0);
  });
  const pid = Number(await part.start());
  await logged('standing in');

  // Node reports the first failure as an event, and throws the second.
  process.execPath = `${loop}.absent`;
  process.kill(pid, 'SIGKILL');
  await logged('ENOENT');
  process.execPath = loop;
  await logged('ELOOP');
  expect(log.join('')).toContain('The part could not be started');
  log.length = 0;
  process.execPath = node;
  await logged('standing in');
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { root } from './support/scratch.ts';

/** A process that runs `code` with a part's `log`, once its standard input has ended. */
function logging(code: string) {
  const script = `
    import { createLog } from '${pathToFileURL(join(root, 'dist/runtime/log.js'))}';
    const log = createLog('part');
    process.stdin.resume().on('end', async () => { ${code} });`;
  const child = spawn(process.execPath, ['--input-type=module', '--eval', script]);
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, code: once(child, 'exit').then(([code]) => code) };
}

test('the last lines before an exit are written', async () => {
  const { child } = logging(`log.error('one'); log.error('two'); process.exit(1);`);
  child.stdin.end();
  const lines = (await child.stderr.toArray()).join('').trim().split('\n');
  expect(lines.map((line) => JSON.parse(line).msg)).toEqual(['one', 'two']);
});

test.each([
  ['at once', ''],
  ['later', 'await new Promise(setImmediate);'],
])('a part whose reader has gone can log, and exit %s', async (_, wait) => {
  const { child, code } = logging(`log.error('one'); log.error('two'); ${wait} process.exit(7);`);
  await once(child.stderr.destroy(), 'close');
  child.stdin.end();
  expect(await code).toBe(7);
});

test('a reader that has stalled neither stops a part nor fills its memory', async () => {
  const { child, code } = logging(`
    for (let line = 0; line < 20_000; line++) log.error('x'.repeat(1000));
    process.exit(process.stderr.writableLength < 5_000_000 ? 7 : 1);`);
  child.stdin.end();
  expect(await code).toBe(7);
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { Part } from './support/part.ts';
import { root } from './support/scratch.ts';

const BUSY = 'setInterval(() => {}, 1000);';
const TERM = `${BUSY} process.kill(process.pid, 'SIGTERM');`;
const NEVER = 'new Promise(() => {})';

test.each([
  [
    'a signal',
    TERM,
    `new Promise((resolve) => signal.addEventListener('abort', resolve))`,
    0,
    /^stopping, as it got SIGTERM\nstopped$/,
  ],
  ['a stop that takes too long', TERM, NEVER, 1, /not stopped 0\.1 s after it got SIGTERM$/],
  ['a failure', '', `Promise.reject(new Error('boom'))`, 1, /^stopped by an error boom$/],
  [
    'an uncaught error',
    `setTimeout(() => { throw new Error('boom'); });`,
    NEVER,
    1,
    /^stopped by an error boom$/,
  ],
  [
    'an unhandled rejection',
    `Promise.reject(new Error('boom'));`,
    NEVER,
    1,
    /^stopped by an error boom$/,
  ],
  ['an emptied event loop', '', NEVER, 1, /waits for something that cannot come$/],
])('a part that ends by %s says so in its log', async (_, begin, stopped, code, words) => {
  const script = `
    import { runPart } from '${pathToFileURL(join(root, 'dist/cli/run-part.js'))}';
    await runPart('part', async ({ signal }) => { ${begin} return { url: '', stopped: ${stopped} }; }, 100);`;
  const child = spawn(process.execPath, ['--input-type=module', '--eval', script]);
  onTestFinished(() => void child.kill('SIGKILL'));
  const [output, [exitCode]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
  const said = output
    .join('')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ msg }) => msg !== 'listening')
    .map(({ msg, err }) => [msg, err?.message].filter(Boolean).join(' '));
  expect(said.join('\n')).toMatch(words);
  expect(exitCode).toBe(code);
});

test('a part that cannot start prints why, also when it was forked', async () => {
  const part = new Part(['coordinator', '--port', 0]);
  await expect(part.start()).rejects.toThrow('DATABASE_URL');
  await expect.poll(() => part.output).toMatch(/^graphwarden: .*DATABASE_URL/);
});

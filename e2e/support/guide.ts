import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { environment, program } from './part.ts';
import { root, scratchFolder } from './scratch.ts';
import { until } from './until.ts';
import { startUp } from './up.ts';
import type { Up } from './up.ts';

/** The fenced blocks of a page, in order. */
export const blocksOf = (page: string) =>
  [...readFileSync(join(root, page), 'utf8').matchAll(/^```(\w*)\n(.*?)^```/gms)].map(
    ([, language, text]) => ({ language, text }),
  );

interface Steps {
  /** Commands that need what only another test has. */
  skip?: RegExp;
  /** Runs a block of Groovy, as the reader is told to. */
  groovy?: (script: string) => Promise<unknown>;
}

/** A reader with a terminal in an empty folder. `swaps` puts real values in place of the guides' examples. */
export function startReader(swaps: Record<string, string> = {}) {
  const cwd = scratchFolder();
  let env: Record<string, string> = {};
  let up: Up | undefined;
  const swapped = (text: string) =>
    Object.entries({
      ...swaps,
      ...(up && { 'http://127.0.0.1:7400': up.url, 'http://127.0.0.1:7401': up.gatewayUrl }),
    }).reduce((all, [example, real]) => all.replaceAll(example, real), text);

  function shell(line: string) {
    const script = `graphwarden() { "${process.execPath}" "${program}" "$@"; }\n${line}`;
    const options = { cwd, env: environment({ ...env, GRAPHWARDEN_URL: up?.url }) };
    return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
      const child = execFile('bash', ['-euc', script], options, (_, stdout, stderr) =>
        resolve({ code: child.exitCode ?? -1, stdout, stderr }),
      );
    });
  }

  async function run(line: string) {
    const [, flags] = /^(?:graphwarden up|npm start)\b(.*)/.exec(line) ?? [];
    if (flags !== undefined) {
      await up?.stop();
      const { stdout } = await shell(`printf '%s\\n' ${flags}`);
      up = await startUp(stdout.split('\n').filter(Boolean), { cwd, env });
      return '';
    }
    const [, name, value] = /^export (\w+)=(.*)/.exec(line) ?? [];
    const expected = Number(/# exits with (\d)/.exec(line)?.[1] ?? 0);
    // A reader is slower than this, and finds that the agents have joined.
    const { stdout } = await until(
      line,
      async () => {
        const ended = await shell(name ? `value=${value}; printf %s "$value"` : line);
        if (ended.code === expected) return ended;
        throw new Error(`It exited with ${ended.code}: ${ended.stdout}${ended.stderr}`);
      },
      60_000,
    );
    if (name) env = { ...env, [name]: stdout };
    return name ? '' : stdout;
  }

  return {
    up: () => up!,
    /** Saves each file that the page shows, runs each of its commands, and gives what they printed. */
    async follow(page: string, { skip, groovy }: Steps = {}) {
      let printed = '';
      for (const block of blocksOf(page)) {
        const text = swapped(block.text);
        const [, file] = /^# (\S+\.yaml)\n/.exec(text) ?? [];
        if (file) writeFileSync(join(cwd, file), text);
        if (block.language === 'groovy') await groovy!(text);
        if (block.language !== 'sh') continue;
        for (const line of block.text.replaceAll('\\\n', '').trim().split('\n'))
          if (!skip?.test(line)) printed += await run(swapped(line));
      }
      return printed;
    },
    stop: async () => void (await up?.stop()),
  };
}

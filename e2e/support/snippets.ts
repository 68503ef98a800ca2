import { execFile } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Snippets } from '../../server/engines/snippets.ts';

import { root, scratchFolder } from './scratch.ts';

const FILES = {
  curl: 'example.sh',
  Python: 'example.py',
  Java: 'Example.java',
  JavaScript: 'example.mjs',
};

/** Saves a snippet as a user would, and gives what it prints. */
export async function runSnippet(
  client: keyof Snippets,
  snippet: string,
  [program, ...args]: string[],
  env = {},
) {
  const cwd = scratchFolder();
  symlinkSync(join(root, 'node_modules'), join(cwd, 'node_modules'));
  writeFileSync(join(cwd, FILES[client]), snippet);
  return (
    await promisify(execFile)(program, [...args, FILES[client]], {
      cwd,
      env: { PATH: process.env.PATH, ...env },
    })
  ).stdout;
}

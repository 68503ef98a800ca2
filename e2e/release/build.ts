import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cacheFolder, removeFolder, root } from '../support/scratch.ts';

/** The last release, whose stored data and public names today's code is held to. */
export const RELEASE = 'f7db02e';
export const releaseRoot = join(cacheFolder, `release-${RELEASE}`);
export const releaseProgram = join(releaseRoot, 'bin/graphwarden.js');

/** Builds the release's server from the history, with its own dependencies and today's compilers. */
export default async function buildRelease() {
  if (existsSync(releaseRoot)) return;
  const draft = `${releaseRoot}-${process.pid}`;
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(program, args, { cwd: draft });
  mkdirSync(draft, { recursive: true });
  try {
    await run('git', '-C', root, 'archive', '-o', join(draft, 'sources.tar'), RELEASE);
    await run('tar', '-xf', 'sources.tar');
    const quick = ['--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'];
    await run('npm', 'ci', '--omit=dev', '--omit=optional', ...quick);
    for (const tool of ['prisma', 'typescript']) {
      removeFolder(join(draft, 'node_modules', tool));
      symlinkSync(join(root, 'node_modules', tool), join(draft, 'node_modules', tool));
    }
    await run(process.execPath, 'scripts/build.mjs', 'server');
    mkdirSync(join(draft, 'out'));
    renameSync(draft, releaseRoot);
  } finally {
    removeFolder(draft);
  }
}

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const findChromium = () =>
  process.env.CHROMIUM_PATH ??
  findProgram(['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome']);

/**
 * Finds a program that some tests need. Without it they are skipped, so that `npm test` needs only Node;
 * in CI that would hide them, so there it is an error.
 */
export function findProgram(names: string | string[], moreFolders: string[] = []) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...moreFolders];
  const path = [names]
    .flat()
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
  if (path) return path;
  const name = [names].flat()[0];
  if (process.env.CI) throw new Error(`${name} is not installed, and CI runs every test.`);
  console.warn(`${name} is not installed, so the tests that need it are skipped.`);
  return undefined;
}

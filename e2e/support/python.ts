import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findProgram } from './programs.ts';
import { cacheFolder } from './scratch.ts';

export const python3 = findProgram('python3');
const run = promisify(execFile);

/** An interpreter that has the package. It is installed once, and again if that was interrupted. */
export async function pythonWith(name: string, version: string) {
  const folder = join(cacheFolder, `${name}-${version}`);
  const [python, installed] = [join(folder, 'bin/python'), join(folder, 'installed')];
  if (!existsSync(installed) || !existsSync(python)) {
    await run(python3!, ['-m', 'venv', '--clear', folder]);
    await run(python, ['-m', 'pip', 'install', '--quiet', `${name}==${version}`]);
    writeFileSync(installed, '');
  }
  return python;
}

import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { parseAllDocuments } from 'yaml';
import { condaPackages } from '../../scripts/engines/toolchain.mjs';
import { findProgram } from '../support/programs.ts';
import { root } from '../support/scratch.ts';

export const CHART = join(root, 'deploy/helm/graphwarden');
export const COMPOSE = join(root, 'deploy/compose');

export const promtool = findProgram('promtool');
export const hasConda = findProgram('micromamba') !== undefined;

let installed: Promise<string> | undefined;

export async function run(program: string, args: string[], env = {}) {
  try {
    return (await promisify(execFile)(program, args, { env: { ...process.env, ...env } })).stdout;
  } catch (error: any) {
    throw new Error(`${error.stderr}${error.stdout}` || error.message, { cause: error });
  }
}

export async function tool(name: 'helm' | 'docker-compose', args: string[], env = {}) {
  installed ??= condaPackages({
    name: 'deploy-tools',
    packages: ['kubernetes-helm=4', 'docker-compose=5'],
    log: console.error,
  });
  return run(join(await installed, 'bin', name), args, env);
}

/** Helm's arguments for the chart, with the example's values and then each of `settings`. */
export const chartWith = (settings: string[]) => [
  ...[CHART, '-n', 'ops', '-f', join(CHART, 'example-values.yaml')],
  ...settings.flatMap((one) => ['--set', one]),
];
export async function render(settings: string[] = [], release = 'gw'): Promise<any[]> {
  const text = await tool('helm', ['template', release, ...chartWith(settings)]);
  return parseAllDocuments(text).flatMap((document) => {
    if (document.errors.length) throw document.errors[0];
    return document.toJS() ?? [];
  });
}

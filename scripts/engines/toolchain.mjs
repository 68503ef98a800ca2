// The programs and downloads that a stock engine needs. No dependencies: this runs before `npm install`.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';

const INSTALL_TIMEOUT_MS = 15 * 60_000;

export function cacheDir() {
  return resolve(process.env.GRAPHWARDEN_CACHE || join(homedir(), '.cache', 'graphwarden'));
}

async function run(program, args, { cwd, ifMissing }) {
  try {
    return await promisify(execFile)(program, args, {
      cwd,
      timeout: INSTALL_TIMEOUT_MS,
      maxBuffer: 64 << 20,
    });
  } catch (error) {
    if (error.code === 'ENOENT') throw new Error(ifMissing, { cause: error });
    const output = `${error.stdout ?? ''}${error.stderr ?? ''}`
      .trim()
      .split('\n')
      .slice(-15)
      .join('\n');
    throw new Error(`${program} ${args.join(' ')} failed:\n${output}`, { cause: error });
  }
}

/** The path of a Java 11 binary: the JAVA11 setting, or else conda-forge's, installed into the cache. */
export async function java11(log) {
  const setting = process.env.JAVA11;
  if (setting) {
    const { stderr } = await run(setting, ['-version'], {
      ifMissing: `JAVA11 is ${setting}, which does not exist.`,
    });
    if (!/version "11[."]/.test(stderr))
      throw new Error(`JAVA11 must be Java 11, but is ${stderr.split('\n')[0]}.`);
    return setting.includes('/') ? resolve(setting) : setting;
  }
  const prefix = join(cacheDir(), 'java11');
  const java = join(prefix, 'bin', 'java');
  if (!existsSync(java)) {
    log(`Installing Java 11 into ${prefix}`);
    await run(
      'micromamba',
      ['create', '-yq', '-p', prefix, '--override-channels', '-c', 'conda-forge', 'openjdk=11'],
      {
        ifMissing:
          'Java 11 is needed. Set JAVA11 to its `java` binary, or install micromamba so that it can be fetched.',
      },
    );
  }
  return java;
}

/** The folder `name` in the cache, with conda-forge's `packages` installed unless an earlier run finished. */
export async function condaPackages({ name, packages, log }) {
  const prefix = join(cacheDir(), name);
  const finished = join(prefix, 'installed');
  if (existsSync(finished)) return prefix;
  log(`Installing ${name} into ${prefix}`);
  await run(
    'micromamba',
    ['create', '-yq', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages],
    { ifMissing: `micromamba is needed to fetch ${name}. Install it, so that it is on PATH.` },
  );
  await writeFile(finished, '');
  return prefix;
}

/** Runs Maven's `goals` on `pom` in `dir`, unless an earlier run finished. */
export async function mavenDownload({ dir, pom, goals, log }) {
  const finished = join(dir, 'downloaded');
  if (existsSync(finished)) return;
  log(`Downloading from Maven Central into ${dir}`);
  await mkdir(dir, { recursive: true });
  await writeFile(join(dir, 'pom.xml'), pom);
  await run('mvn', ['-B', '-q', '-Dmaven.artifact.threads=16', ...goals], {
    cwd: dir,
    ifMissing: 'Maven is needed to download the engine. Install it, so that `mvn` is on PATH.',
  });
  await writeFile(finished, '');
}

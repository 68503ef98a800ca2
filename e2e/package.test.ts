import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { http } from './support/http.ts';
import { graphClient } from './support/native.ts';
import { removeFolder, root, scratchFolder } from './support/scratch.ts';
import { startUp } from './support/up.ts';

/** A user's shell has none of the settings that `npm run` hands to this test. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(command|lifecycle|package|config_local_prefix)|NODE_ENV$|GIT_)/.test(name),
  ),
);

async function run(cwd: string, program: string, ...args: string[]) {
  try {
    return await promisify(execFile)(program, args, { cwd, env, maxBuffer: 64 << 20 });
  } catch (error: any) {
    throw new Error(`${error.message}${error.stdout}`, { cause: error });
  }
}

/** What a commit of the checkout would hold now. */
async function sources() {
  const { stdout } = await run(root, 'git', 'ls-files', '-z', '-co', '--exclude-standard');
  return stdout.split('\0').filter((path) => path && existsSync(join(root, path)));
}

const PROGRAM = `
import { createApi, isProblem, Watch } from 'graphwarden/client';
import type { GraphState } from 'graphwarden/client';
import { connectWith } from 'graphwarden/client/node';

const urls = process.argv.slice(2);
const api = createApi({ urls, actor: 'a program' });
const params = { cluster: 'local', space: 'DEFAULT', name: 'mine' };
const graph = await api.createGraph({ params, body: { template: 'social' } });
const state: GraphState = graph.status.state;
// @ts-expect-error Answers have types.
graph.status.colour;
// @ts-expect-error So have requests.
const refused = await api.createGraph({ params, query: { wait: 'most' } }).catch((error) => error);

const stop = new AbortController();
const kinds = await new Promise<string[]>((resolve) => {
  new Watch(
    {
      urls,
      connect: connectWith(undefined),
      kinds: ['graph'],
      onSnapshot: (changes) => resolve(changes.map(({ kind }) => kind)),
    },
    stop.signal,
  );
});
stop.abort();
console.log(state, isProblem(refused, 'bad-input'), ...kinds);
`;

async function useClient(cwd: string, url: string) {
  writeFileSync(join(cwd, 'program.ts'), PROGRAM);
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const types = ['--types', 'node', '--typeRoots', join(root, 'node_modules/@types')];
  const settings = ['--strict', '--module', 'nodenext', '--target', 'es2023', ...types];
  await run(cwd, process.execPath, tsc, ...settings, 'program.ts');
  return (await run(cwd, process.execPath, 'program.js', url)).stdout;
}

/** Installs `source` into an empty project, checks that `up` works there, and lets `more` go on. */
async function installAndRun(source: string, more?: (cwd: string, url: string) => Promise<void>) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'package.json'), '{"private": true, "type": "module"}');
  await run(cwd, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', source);

  const scripts = (await sources()).filter((path) => /^server\/.*\.groovy$/.test(path));
  const wanted = [...scripts.map((path) => path.replace('server', 'dist')), 'config.schema.json'];
  expect(scripts).not.toEqual([]);
  expect(wanted.filter((path) => !existsSync(join(cwd, 'node_modules/graphwarden', path)))).toEqual(
    [],
  );
  expect(existsSync(join(cwd, 'node_modules/next'))).toBe(false);

  const up = await startUp([], { cwd, bin: join(cwd, 'node_modules/.bin/graphwarden') });
  try {
    const page = await http('GET', up.url);
    const script = /src="(\/_next\/[^"]+\.js)"/.exec(page.body)![1];
    expect((await http('GET', up.url + script)).status).toBe(200);
    expect(
      (await graphClient(up.gatewayUrl, 'sample').ok('GET', '/graph/vertices')).vertices,
    ).toHaveLength(6);
    await more?.(cwd, up.url);
  } finally {
    await up.stop();
    removeFolder(cwd);
  }
}

test.concurrent(
  'the packed tarball, installed elsewhere, runs with its dashboard and has a typed client',
  async () => {
    const folder = scratchFolder();
    const packed = await run(root, 'npm', 'pack', '--json', '--pack-destination', folder);
    // `npm run test:package` has installed and built, so packing does neither again.
    expect(packed.stderr).not.toMatch(/Installing|Building the (server|dashboard)/);
    const [{ filename }] = Object.values<any>(JSON.parse(packed.stdout));
    await installAndRun(join(folder, filename), async (cwd, url) => {
      expect(await useClient(cwd, url)).toBe('READY true graph graph\n');
      const bin = join(cwd, 'node_modules/.bin/graphwarden');
      expect((await run(cwd, bin, 'config', 'schema')).stdout).toBe(
        readFileSync(join(cwd, 'node_modules/graphwarden/config.schema.json'), 'utf8'),
      );
    });
  },
  600_000,
);

test.concurrent(
  'a dependency on a git URL builds itself, and runs with its dashboard',
  async () => {
    const repository = scratchFolder();
    for (const path of await sources()) cpSync(join(root, path), join(repository, path));
    const settings = ['user.name=test', 'user.email=test@localhost', 'commit.gpgsign=false'];
    const git = (...args: string[]) =>
      run(repository, 'git', ...settings.flatMap((one) => ['-c', one]), ...args);
    await git('init', '-q');
    await git('add', '.');
    await git('commit', '-qm', 'The sources');
    await installAndRun(`git+${pathToFileURL(repository).href}`);
  },
  600_000,
);

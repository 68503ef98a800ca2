// Installs and builds what is missing, then runs a task. It needs nothing but Node.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run, runTool } from './run.mjs';

async function install() {
  const stamp = join(root, 'node_modules/.graphwarden-installed');
  const wanted = createHash('sha256')
    .update(readFileSync(join(root, 'package-lock.json')))
    .digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  console.error('Installing dependencies...');
  const args = [
    'ci',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ];
  await run('npm', args, { shell: process.platform === 'win32', stdio: ['ignore', 2, 2] });
  writeFileSync(stamp, wanted);
}

const vitest = (args) => runTool('vitest', 'vitest', ['run', ...args]);

async function browserTests(args) {
  await runTool('@playwright/test', 'playwright', ['test', ...args]);
}

const tasks = {
  build() {},
  // In this process, so that no wrapper stands between `up` and the signals meant for it.
  async up(args) {
    // npm passes SIGTERM to the shell that runs this, which dies of it and tells nobody.
    const shell = process.ppid;
    setInterval(() => process.ppid === shell || process.emit('SIGTERM'), 500).unref();
    process.argv.splice(2, Infinity, 'up', ...args);
    await import('../dist/cli/main.js');
  },
  async test(args) {
    await vitest(['--project', 'unit', '--project', 'e2e', ...args]);
    if (!args.length) await browserTests([]);
  },
  'test:browser': browserTests,
  'test:postgres'(args) {
    process.env.GRAPHWARDEN_TEST_DATABASE = 'postgres';
    return vitest(['--project', 'e2e', ...args]);
  },
  'test:package': () => vitest(['--project', 'package']),
  // One stock cluster at a time. A filter may leave one with nothing to run.
  async 'test:engines'(args) {
    for (const folder of ['e2e/opensearch', 'e2e/engines', 'e2e/janusgraph'])
      await vitest([
        '--config',
        `${folder}/vitest.config.ts`,
        ...(args.length ? ['--passWithNoTests', ...args] : []),
      ]);
  },
  bench: (args) => runTool('tsx', 'tsx', ['bench/main.ts', ...args]),
};

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Graphwarden needs Node 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}

const [task, ...args] = process.argv.slice(2);
await install();
await run(process.execPath, ['scripts/build.mjs']);
await tasks[task](args);

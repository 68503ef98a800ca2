// Installs and builds what is missing, then runs a task. It needs nothing but Node.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run, runTool } from './run.mjs';

const STAMP = join(root, 'node_modules/.graphwarden-installed');
const has = (path) => existsSync(join(root, path));

function lockDigest() {
  return createHash('sha256')
    .update(readFileSync(join(root, 'package-lock.json')))
    .digest('hex');
}

async function install() {
  if (existsSync(STAMP) && readFileSync(STAMP, 'utf8') === lockDigest()) return;
  console.error('Installing dependencies. This and the build take a minute or two, once...');
  const args = [
    'ci',
    '--include=dev',
    // Otherwise it would run `prepare`, and so this script again.
    '--ignore-scripts',
    // The npm that runs this passes its own flags down, as with `npm pack --dry-run`.
    '--dry-run=false',
    '--global=false',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ];
  await run('npm', args, { shell: process.platform === 'win32', quiet: true });
  writeFileSync(STAMP, lockDigest());
}

const build = (...steps) => run(process.execPath, ['scripts/build.mjs', ...steps]);

/** npm runs this to pack the project, to install it from git, after an install in a checkout, and for npx there. */
async function prepare(command) {
  if (command === 'exec' && has('dist/cli/main.js')) return;
  if (command === 'pack' || command === 'publish' || !has('node_modules/commander')) {
    await install();
  } else if (!has('node_modules/next')) {
    console.error('The development dependencies were left out, so nothing is built.');
    return;
  } else if (command === 'ci' || command === 'install') {
    // npm has just done what `install` would.
    writeFileSync(STAMP, lockDigest());
  }
  await build('server', 'dashboard', 'declarations');
}

const vitest = (args, options) => runTool('vitest', 'vitest', ['run', ...args], options);

const browserTests = (args, options) =>
  runTool('@playwright/test', 'playwright', ['test', ...args], options);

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
    const others = vitest(['--project', 'unit', '--project', 'e2e', ...args], { goOn: true });
    await (args.length ? others : browserTests([], { beside: others }));
  },
  'test:browser': browserTests,
  'test:embedded'(args) {
    process.env.GRAPHWARDEN_TEST_DATABASE = 'embedded';
    return vitest(['--project', 'e2e', ...args]);
  },
  'test:package': () => vitest(['--project', 'package']),
  'test:deploy': (args) => vitest(['--project', 'deploy', ...args]),
  'test:release': (args) => vitest(['--project', 'release', ...args]),
  // One stock cluster at a time. A filter may leave one with nothing to run.
  async 'test:engines'(args) {
    for (const folder of ['e2e/opensearch', 'e2e/engines', 'e2e/janusgraph'])
      await vitest([
        '--config',
        `${folder}/vitest.config.ts`,
        ...(args.length ? ['--passWithNoTests', ...args] : []),
      ]);
  },
  'test:large'(args) {
    process.env.GRAPHWARDEN_TEST_SIZE = 'large';
    return tasks['test:engines'](args.length ? args : ['schemas']);
  },
  chaos: (args) => runTool('tsx', 'tsx', ['e2e/chaos/main.ts', ...args]),
  bench: (args) => runTool('tsx', 'tsx', ['bench/main.ts', ...args]),
};

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Graphwarden needs Node 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}

const [task, ...args] = process.argv.slice(2);
if (task === 'prepare') {
  await prepare(process.env.npm_command);
} else {
  await install();
  await build();
  await tasks[task](args);
}

// Builds the server and the dashboard, or those that are named. Each is skipped while its inputs are unchanged.
import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { root, runTool } from './run.mjs';

const options = {
  quiet: true,
  env: {
    ...process.env,
    NEXT_TELEMETRY_DISABLED: '1',
    CHECKPOINT_DISABLE: '1',
    PRISMA_HIDE_UPDATE_MESSAGE: '1',
    // `prisma generate` would download this program, and never runs it.
    PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
  },
};

const steps = {
  client: {
    inputs: ['prisma/schema'],
    output: 'server/store/generated/client.ts',
    build: () => runTool('prisma', 'prisma', ['generate', '--no-hints'], options),
  },
  server: {
    after: 'client',
    inputs: ['server'],
    output: 'dist/cli/main.js',
    async build() {
      // `npm run typecheck` checks the types, which would triple the time of a first start.
      await runTool('typescript', 'tsc', ['-p', 'server', '--noCheck'], options);
      for (const file of filesIn('dist')) {
        if (!existsSync(moved(file, 'dist', 'server').replace(/\.(js|d\.ts)$/, '.ts')))
          rmSync(file);
      }
      for (const file of filesIn('server').filter((file) => file.endsWith('.groovy'))) {
        // cpSync makes the folder, which the compiler does not where there are only scripts.
        cpSync(file, moved(file, 'server', 'dist'));
      }
    },
  },
  // Only the package needs them, so a plain build leaves them out.
  declarations: {
    inputs: [
      'server/client',
      'server/contract',
      'server/engines',
      'server/runtime',
      'server/tsconfig.client.json',
    ],
    output: 'dist/client/index.d.ts',
    build: () =>
      runTool('typescript', 'tsc', ['-p', 'server/tsconfig.client.json', '--noCheck'], options),
  },
  dashboard: {
    inputs: [
      'app',
      'components',
      'next.config.js',
      'server/contract',
      'server/engines',
      'server/client',
      'server/runtime',
    ],
    output: 'out/index.html',
    build: () => runTool('next', 'next', ['build'], options),
  },
};

const moved = (file, from, to) => join(root, to, relative(join(root, from), file));

function filesIn(path) {
  const full = join(root, path);
  if (!existsSync(full)) return [];
  if (!statSync(full).isDirectory()) return [full];
  return readdirSync(full)
    .sort()
    .flatMap((name) => filesIn(join(path, name)));
}

function digest(paths) {
  const hash = createHash('sha256');
  for (const file of paths.flatMap(filesIn)) {
    if (!/\.test\.tsx?$/.test(file)) hash.update(file).update(readFileSync(file));
  }
  return hash.digest('hex');
}

async function build(name) {
  const step = steps[name];
  if (!step) throw new Error(`There is no step "${name}". Name server, dashboard or declarations.`);
  if (step.after) await build(step.after);
  const stamp = join(root, 'node_modules/.cache/graphwarden', name);
  const wanted = digest([...step.inputs, 'package-lock.json']);
  const current = existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted;
  if (current && existsSync(join(root, step.output))) return;
  console.error(`Building the ${name === 'client' ? 'database client' : name}...`);
  rmSync(stamp, { force: true });
  await step.build();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, wanted);
}

const names = process.argv.slice(2);
await Promise.all((names.length ? names : ['server', 'dashboard']).map(build));

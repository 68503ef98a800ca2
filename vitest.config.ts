import { defineConfig } from 'vitest/config';

const onProcesses = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 30_000 } },
};

/** It installs from the registry, so it has a command of its own. */
const PACKAGE = 'e2e/package.test.ts';

/** One file for each part of the store is repeated on the embedded database, which the tests of `up` also use. */
const ON_EMBEDDED = [
  'access-start',
  'alerts',
  'builtin-server',
  'create',
  'deferrals',
  'index-operations',
  'leases',
  'search-postgres',
  'watch',
].map((name) => `e2e/${name}.test.ts`);

export default defineConfig({
  test: {
    globalSetup: 'e2e/support/scratch-setup.ts',
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{server,components,app,bench,scripts,e2e/chaos}/**/*.test.{ts,tsx}'],
          // Most files take less time than a new process that loads their imports again.
          isolate: false,
          unstubEnvs: true,
          testTimeout: 60_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
      {
        test: {
          name: 'e2e',
          include:
            process.env.GRAPHWARDEN_TEST_DATABASE === 'embedded' ? ON_EMBEDDED : ['e2e/*.test.ts'],
          exclude: [PACKAGE],
          globalSetup: 'e2e/support/bundle.ts',
          ...onProcesses,
          // Each file runs a cluster, and leases end when too many compete for the processor.
          maxWorkers: 3,
          sequence: { groupOrder: 1 },
        },
      },
      {
        test: {
          name: 'release',
          globalSetup: 'e2e/release/build.ts',
          include: ['e2e/release/*.test.ts'],
          ...onProcesses,
          hookTimeout: 600_000,
        },
      },
      {
        test: {
          name: 'deploy',
          include: ['e2e/deploy/*.test.ts'],
          ...onProcesses,
          hookTimeout: 1_200_000,
          fileParallelism: false,
        },
      },
      { test: { name: 'package', include: [PACKAGE] } },
    ],
  },
});

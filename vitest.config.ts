import { defineConfig } from 'vitest/config';

const onProcesses = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 30_000 } },
};

/** It installs from the registry, so it has a command of its own. */
const PACKAGE = 'e2e/package.test.ts';

/** These choose their database, have none or take no locks in it, so a run on PostgreSQL would only repeat them. */
const RUN_ONCE = [
  'access-up',
  'api-input',
  'availability',
  'builtin-fence',
  'builtin-schema-cache',
  'chaos',
  'database',
  'deploy',
  'embedded-database',
  'gateway-outage',
  'gateway-overload',
  'gateway-sockets',
  'gateway-transport',
  'index-faults',
  'openapi',
  'python-client',
  'rollout-tls',
  'up',
  'up-config',
].map((name) => `e2e/${name}.test.ts`);

export default defineConfig({
  test: {
    globalSetup: 'e2e/support/scratch-setup.ts',
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{server,components,app,e2e/chaos}/**/*.test.{ts,tsx}'],
          testTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'e2e',
          include: ['e2e/*.test.ts'],
          exclude: [PACKAGE, ...(process.env.GRAPHWARDEN_TEST_DATABASE ? RUN_ONCE : [])],
          ...onProcesses,
          // Each file runs a cluster, and leases end when too many compete for the processor.
          maxWorkers: 2,
          sequence: { groupOrder: 1 },
        },
      },
      { test: { name: 'package', include: [PACKAGE] } },
    ],
  },
});

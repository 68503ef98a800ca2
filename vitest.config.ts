import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import type { TestSpecification } from 'vitest/node';

const onProcesses = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 30_000, interval: 100 } },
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

/** Each takes about a minute. Begun last, it would leave the other core idle. */
const LONG = /e2e\/(availability|chaos|create|gateway-outage|openapi)\.test/;

class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => Number(!LONG.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    globalSetup: 'e2e/support/scratch-setup.ts',
    // A file of e2e/ runs a cluster, and leases end when too many compete for the processor.
    maxWorkers: 4,
    sequence: { sequencer: LongFirst },
    projects: [
      {
        test: {
          name: 'unit',
          isolate: false,
          include: ['{server,components,app,bench,scripts,e2e/chaos}/**/*.test.{ts,tsx}'],
          unstubEnvs: true,
          testTimeout: 60_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
      {
        test: {
          name: 'e2e',
          isolate: false,
          include:
            process.env.GRAPHWARDEN_TEST_DATABASE === 'embedded' ? ON_EMBEDDED : ['e2e/*.test.ts'],
          exclude: [PACKAGE],
          globalSetup: 'e2e/support/bundle.ts',
          ...onProcesses,
        },
      },
      {
        test: {
          name: 'release',
          globalSetup: 'e2e/release/build.ts',
          include: ['e2e/release/*.test.ts'],
          ...onProcesses,
          // Each starts two releases' clusters, and CI runs them beside a stock one.
          testTimeout: 400_000,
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

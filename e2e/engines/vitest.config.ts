import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import type { TestSpecification } from 'vitest/node';

/** These harm the shared cluster, so they go last. The doctor's tests cure it again. */
const HARMFUL = ['hugegraph-doctor', 'hugegraph-healing'];

class HarmfulLast extends BaseSequencer {
  async sort(files: TestSpecification[]) {
    const harm = ({ moduleId }: TestSpecification) =>
      HARMFUL.findIndex((name) => moduleId.includes(name));
    return files.toSorted((a, b) => harm(a) - harm(b) || a.moduleId.localeCompare(b.moduleId));
  }
}

export default defineConfig({
  test: {
    include: ['e2e/engines/*.test.ts'],
    globalSetup: 'e2e/engines/stock-cluster.ts',
    sequence: { sequencer: HarmfulLast },
    maxWorkers: 1,
    testTimeout: 300_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 30_000 } },
  },
});

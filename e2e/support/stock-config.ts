import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import type { TestSpecification } from 'vitest/node';

/** The tests in `folder` share one stock cluster. Those that harm it go last, in the order of `harmful`. */
export function stockConfig(folder: string, harmful: string[]) {
  class HarmfulLast extends BaseSequencer {
    async sort(files: TestSpecification[]) {
      const harm = ({ moduleId }: TestSpecification) =>
        harmful.findIndex((name) => moduleId.endsWith(`${name}.test.ts`));
      return files.toSorted((a, b) => harm(a) - harm(b) || a.moduleId.localeCompare(b.moduleId));
    }
  }
  return defineConfig({
    test: {
      include: [`${folder}/*.test.ts`],
      globalSetup: ['e2e/support/scratch-setup.ts', `${folder}/stock-cluster.ts`],
      sequence: { sequencer: HarmfulLast },
      maxWorkers: 1,
      testTimeout: 300_000,
      hookTimeout: 600_000,
      expect: { poll: { timeout: 30_000 } },
    },
  });
}

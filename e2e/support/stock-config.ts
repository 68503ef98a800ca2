import { defineConfig } from 'vitest/config';

/** The tests in `folder` share one stock cluster, in an order that `SEED` decides. Each cures what it harms. */
export function stockConfig(folder: string) {
  return defineConfig({
    test: {
      include: [
        `${folder}/*.${process.env.GRAPHWARDEN_TEST_SIZE === 'large' ? 'large' : 'test'}.ts`,
      ],
      globalSetup: ['e2e/support/scratch-setup.ts', `${folder}/stock-cluster.ts`],
      sequence: { shuffle: { files: true }, seed: Number(process.env.SEED ?? 1) },
      maxWorkers: 1,
      testTimeout: 300_000,
      hookTimeout: 600_000,
      expect: { poll: { timeout: 30_000 } },
    },
  });
}

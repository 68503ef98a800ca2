import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['e2e/opensearch/*.test.ts'],
    globalSetup: ['e2e/support/scratch-setup.ts', 'e2e/opensearch/stock-node.ts'],
    // The files share one node, and one of them kills it.
    maxWorkers: 1,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000 } },
  },
});

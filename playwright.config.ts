import { defineConfig } from '@playwright/test';
import { findChromium } from './e2e/support/programs.ts';

export default defineConfig({
  testDir: 'e2e/browser',
  globalSetup: './e2e/support/bundle.ts',
  // The tests share one cluster, and kill its servers.
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  use: {
    // An emulated GPU and spinning icons would take the processor from the cluster.
    launchOptions: {
      executablePath: findChromium(),
      args: ['--disable-gpu', '--js-flags=--no-opt --no-maglev'],
    },
    contextOptions: { reducedMotion: 'reduce' },
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
    viewport: { width: 1360, height: 900 },
  },
});

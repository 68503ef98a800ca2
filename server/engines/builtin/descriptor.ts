import type { Engine } from '../descriptor.ts';

export const builtin = {
  name: 'builtin',
  title: 'the built-in engine',
  indexedBy: 'indexer',
  settings: {},
  findings: {},
} as const satisfies Engine;

import type { Engine } from '../descriptor.ts';
import { dialect } from './dialect.ts';

export const builtin = {
  name: 'builtin',
  title: 'the built-in engine',
  indexedBy: 'indexer',
  dialect,
  settings: {},
  findings: {},
} as const satisfies Engine;

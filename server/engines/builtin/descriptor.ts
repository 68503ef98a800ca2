import type { Engine } from '../descriptor.ts';
import { restSnippets } from '../hugegraph/snippets.ts';
import { dialect } from './dialect.ts';

export const builtin = {
  name: 'builtin',
  title: 'the built-in engine',
  indexedBy: 'indexer',
  dialect,
  languages: ['label'],
  snippets: (target) => restSnippets(target, target.tokens ? 'token' : undefined),
  settings: {},
  findings: {},
} as const satisfies Engine;

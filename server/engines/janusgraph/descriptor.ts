import type { Engine } from '../descriptor.ts';
import { dialect } from './dialect.ts';
import { alertOfDead } from './remedies.ts';
import { driverSnippets } from './snippets.ts';

export const janusgraph = {
  name: 'janusgraph',
  title: 'JanusGraph',
  stock: { hasGremlinPort: false, hasMaster: false },
  indexedBy: 'engine',
  dialect,
  languages: ['gremlin', 'label'],
  snippets: driverSnippets,
  settings: {},
  findings: { deadInstance: { severity: 'warning', remedy: 'closeInstances', merge: alertOfDead } },
} as const satisfies Engine;

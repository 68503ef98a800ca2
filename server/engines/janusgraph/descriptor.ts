import type { Engine } from '../descriptor.ts';
import { alertOfDead } from './remedies.ts';

export const janusgraph = {
  name: 'janusgraph',
  title: 'JanusGraph',
  stock: { hasGremlinPort: false, hasMaster: false },
  indexedBy: 'engine',
  settings: {},
  findings: { deadInstance: { severity: 'warning', remedy: 'closeInstances', merge: alertOfDead } },
} as const satisfies Engine;

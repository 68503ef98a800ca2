import type { Engine } from '../descriptor.ts';

export const janusgraph = {
  name: 'janusgraph',
  title: 'JanusGraph',
  stock: { hasGremlinPort: false, hasMaster: false },
  indexedBy: 'engine',
  settings: {},
} as const satisfies Engine;

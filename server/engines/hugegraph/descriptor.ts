import { z } from 'zod';
import type { Engine } from '../descriptor.ts';

export const hugegraph = {
  name: 'hugegraph',
  title: 'HugeGraph',
  stock: { hasGremlinPort: true, hasMaster: true },
  settings: {
    markers: {
      schema: z
        .enum(['none', 'created', 'all'])
        .describe('The graphs in which a refresh may write a marker key.'),
      fallback: 'created',
      flag: '--markers <graphs>',
      help: "the graphs in which HugeGraph's schema refresh may write a marker key",
    },
  },
  findings: { answersCrossed: { severity: 'critical', remedy: 'drainReplica' } },
  whyNoWrite({ markers }, { origin }) {
    if (markers === 'all' || markers === origin) return undefined;
    const allowing = origin === 'created' ? 'created' : 'all';
    return `A refresh needs a marker key, which this graph does not allow: set the cluster's "markers" to "${allowing}", or restart the server.`;
  },
} as const satisfies Engine;

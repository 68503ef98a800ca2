import { z } from 'zod';
import type { Engine } from '../descriptor.ts';
import { dialect } from './dialect.ts';
import { restSnippets } from './snippets.ts';

export const hugegraph = {
  name: 'hugegraph',
  title: 'HugeGraph',
  stock: { hasGremlinPort: true, hasMaster: true, pinsUnknown: true },
  dialect,
  languages: ['gremlin', 'cypher', 'label'],
  snippets: (target) => restSnippets(target, 'password'),
  settings: {
    markers: {
      schema: z
        .enum(['none', 'created', 'all'])
        .describe('The graphs whose settings may be marked, so that a restart binds them.'),
      fallback: 'all',
      flag: '--markers <graphs>',
      help: "the graphs whose settings in HugeGraph's PD may be marked",
    },
  },
  findings: {
    answersCrossed: { severity: 'critical', remedy: 'drainReplica' },
    tasksBlocked: { severity: 'warning', remedy: 'drainReplica', restart: true },
  },
} as const satisfies Engine;

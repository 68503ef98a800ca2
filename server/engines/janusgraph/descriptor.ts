import type { Engine } from '../descriptor.ts';
import { dialect } from './dialect.ts';
import { alertOfDead } from './instances/alert.ts';
import { closing, deadInstance, INSTANCES_SHOWN } from './instances/contract.ts';
import { closingForm } from './instances/form.ts';
import { instanceRoutes } from './instances/routes.ts';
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
  findings: {
    deadInstance: {
      severity: 'warning',
      remedy: 'closeInstances',
      form: closingForm,
      merge: alertOfDead,
    },
  },
  routes: instanceRoutes,
  events: ['replica.closingInstances', 'replica.closedInstances'],
  findingFields: { instances: deadInstance.array().max(INSTANCES_SHOWN).optional() },
  replicaFields: {
    closing: closing.nullish().describe('The last request to close instances that it was given.'),
  },
} as const satisfies Engine;

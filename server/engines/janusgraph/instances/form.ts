import type { RemedyForm } from '../../descriptor.ts';
import { INSTANCES_SHOWN } from './contract.ts';
import type { DeadInstance } from './contract.ts';

export const closingForm: RemedyForm<DeadInstance> = {
  list: 'listDeadInstances',
  most: INSTANCES_SHOWN,
  label: 'Close instances',
  title: 'Close these instances?',
  description:
    'Schema changes and drops stop waiting for them. Every running server is asked first, and nothing is closed if one claims any. Leave out those of other programs that still have the graph open: they could miss a new index.',
  done: 'The instances are closed.',
  submit: (count) => `Close ${count} ${count === 1 ? 'instance' : 'instances'}`,
  noteOf: ({ graph, openedAt, stuckIndexes }) =>
    `${graph}, opened ${new Date(openedAt).toLocaleString()}` +
    (stuckIndexes.length > 0 ? `. Stuck: ${stuckIndexes.join(', ')}` : ''),
  bodyOf: (instances) => ({ instances }),
};

import type { BindingState, BindingStatus } from '../../server/contract/state/status.ts';
import { EngineMessage } from '../ui/callout.tsx';
import { ReplicaLink } from '../ui/links.tsx';
import type { Column } from '../ui/table.tsx';
import { Ago, Due } from '../ui/time.tsx';
import { BindingBadge } from './binding-badge.tsx';

export const WORST_BINDING_FIRST: BindingState[] = [
  'FAILED',
  'STALE',
  'LOST',
  'LOADING',
  'UNKNOWN',
  'READY',
];

export const REPLICA_COLUMN: Column<BindingStatus> = {
  name: 'Replica',
  className: 'w-40',
  cell: ({ id }) => <ReplicaLink id={id} />,
};

/** What every table of bindings shows. `currentOf` gives the generation that a binding should have. */
export function bindingColumns<B extends BindingStatus>(
  currentOf: (binding: B) => number,
): Column<B>[] {
  return [
    {
      name: 'State',
      className: 'w-28 whitespace-nowrap sm:w-32',
      cell: (binding) => <BindingBadge binding={binding} />,
    },
    {
      name: 'Since',
      className: 'w-24 text-muted max-md:hidden',
      cell: ({ since }) => <Ago at={since} />,
    },
    {
      name: 'Generation',
      className: 'w-24 whitespace-nowrap max-md:hidden',
      cell: (binding) =>
        binding.generation === null || binding.generation === currentOf(binding)
          ? binding.generation
          : `${binding.generation}, not ${currentOf(binding)}`,
    },
    { name: 'Attempts', className: 'w-22 max-md:hidden', cell: ({ attempts }) => attempts || null },
    {
      name: 'Next try',
      className: 'w-20 max-md:hidden',
      cell: ({ nextTryAt }) => nextTryAt && <Due at={nextTryAt} />,
    },
    {
      name: 'Error',
      className: 'min-w-64',
      cell: ({ error }) => error && <EngineMessage>{error}</EngineMessage>,
    },
  ];
}

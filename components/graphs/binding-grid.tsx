import type { ReactNode } from 'react';
import type { RouteInput } from '../../server/contract/routes.ts';
import type { BindingView } from '../../server/contract/state/views.ts';
import { useCluster } from '../data/cluster.ts';
import type { GridColumn } from '../grid/grid-rows.tsx';
import { Grid } from '../grid/grid.tsx';
import { GraphLink } from '../ui/links.tsx';
import { bindingColumns } from './binding-columns.tsx';

/** A binding in a row of one height. The graph's page has the whole of a long error. */
export const BINDING_COLUMNS: GridColumn<BindingView>[] = [
  {
    name: 'Graph',
    className: 'w-32 sm:w-40',
    cell: ({ graph }) => <GraphLink graph={graph} />,
    note: ({ graph }) => `${graph.space}/${graph.name}`,
  },
  ...bindingColumns<BindingView>(({ graph }) => graph.generation).slice(0, -1),
  {
    name: 'Error',
    className: 'w-72 xl:w-auto',
    cell: ({ error }) =>
      error && (
        <samp className="line-clamp-2 text-xs whitespace-normal wrap-anywhere">{error}</samp>
      ),
    note: ({ error }) => error,
  },
];

interface Props {
  query: RouteInput<'listBindings'>['query'];
  columns: GridColumn<BindingView>[];
  empty: ReactNode;
}

export function BindingGrid({ query, columns, empty }: Props): ReactNode {
  return (
    <Grid
      source={{
        route: 'listBindings',
        input: { params: { cluster: useCluster().name }, query },
        keyOf: ({ graph, id }) => `${graph.uid}/${id}`,
      }}
      noun="binding"
      columns={columns}
      rowHeight={42}
      className="max-h-[max(22rem,calc(100dvh-22rem))]"
      empty={empty}
    />
  );
}

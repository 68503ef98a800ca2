import type { ReactNode } from 'react';
import type { GraphView } from '../../server/contract/state/views.ts';
import { OperatorOnly } from '../access/role.tsx';
import { addressOf } from '../data/address.ts';
import { Page } from '../shell/page.tsx';
import { nameOfGraph } from '../ui/format.ts';
import { EmptyCard, Loaded } from '../ui/loaded.tsx';
import { useNamedGraph } from './named-graph.ts';

interface Props {
  title: string;
  /** What a viewer is told in its place. */
  refusal: string;
  children: (graph: GraphView) => ReactNode;
}

/** A page on which an operator works on the graph that the address names. */
export function OperatorPage({ title, refusal, children }: Props): ReactNode {
  const { cluster, named, query } = useNamedGraph();
  const missing = <EmptyCard title={`There is no graph named ${nameOfGraph(named)}`} />;
  return (
    <Page
      title={title}
      parent={{
        label: named.name ? nameOfGraph(named) : 'Graph',
        href: addressOf.graph(cluster, named),
      }}
    >
      <OperatorOnly otherwise={<EmptyCard title={refusal} />}>
        {named.name ? (
          <Loaded query={query} what="the graph" missing={missing}>
            {children}
          </Loaded>
        ) : (
          <EmptyCard title="No graph chosen" />
        )}
      </OperatorOnly>
    </Page>
  );
}

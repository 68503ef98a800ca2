import type { ReactNode } from 'react';
import type { BindingView } from '../../server/contract/state/views.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged, useRead } from '../data/use-read.ts';
import { SchemaDiff } from '../schema/schema-view.tsx';
import { GraphLink } from '../ui/links.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { PagedList } from '../ui/paged-list.tsx';
import { Panel } from '../ui/panel.tsx';

function StaleSchema({ binding }: { binding: BindingView }): ReactNode {
  const { space, name } = binding.graph;
  const graph = useRead('getGraph', { params: { cluster: useCluster().name, space, name } });
  return (
    <div className="not-first:border-t">
      <h3 className="px-4 pt-3">
        <GraphLink graph={binding.graph} />
      </h3>
      <Loaded query={graph} what={`the schema of ${name}`}>
        {({ schema }) => <SchemaDiff expected={schema ?? {}} actual={binding.schema} />}
      </Loaded>
    </div>
  );
}

export function StaleSchemas({ replica }: { replica: string }): ReactNode {
  const paged = usePaged(
    'listBindings',
    { params: { cluster: useCluster().name }, query: { replica, state: 'STALE' } },
    3,
  );
  return (
    <Panel title="How its schema differs">
      <PagedList
        paged={paged}
        what="the stale bindings"
        keyOf={({ graph }) => graph.uid}
        empty={<Empty title="No binding is stale" />}
      >
        {(rows) => rows.map(({ key, item }) => <StaleSchema key={key} binding={item} />)}
      </PagedList>
    </Panel>
  );
}

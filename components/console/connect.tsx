import { useState } from 'react';
import type { ReactNode } from 'react';
import type { GraphView } from '../../server/contract/state/views.ts';
import { engineNamed } from '../../server/engines/list.ts';
import { CLIENTS } from '../../server/engines/snippets.ts';
import type { Snippets } from '../../server/engines/snippets.ts';
import { useSession } from '../access/session.tsx';
import { useCluster } from '../data/cluster.ts';
import { useRead } from '../data/use-read.ts';
import { CodeBlock, CopyButton } from '../ui/copy.tsx';
import { Tabs } from '../ui/filters.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';

function Snippet({
  graph,
  gateway,
  client,
}: {
  graph: GraphView;
  gateway: string;
  client: keyof Snippets;
}): ReactNode {
  const engine = engineNamed(useCluster().engine);
  const tokens = Boolean(useSession().session?.name);
  const snippet = engine?.snippets({ gateway, graph, schema: graph.schema ?? {}, tokens })?.[
    client
  ];
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-2 border-b px-4 py-1.5">
        <span className="text-muted">Gateway</span>
        <code className="text-xs wrap-anywhere">{gateway}</code>
        <CopyButton text={gateway} what="the gateway’s address" />
        {engine?.stock && snippet && (
          <span className="text-muted">
            Set GRAPH_USER and GRAPH_PASSWORD to your login on {engine.title}.
          </span>
        )}
      </div>
      {snippet ? (
        <div className="flex items-start pr-2">
          <div className="min-w-0 flex-1">
            <CodeBlock>{snippet}</CodeBlock>
          </div>
          <div className="pt-2">
            <CopyButton text={snippet} what="the snippet" />
          </div>
        </div>
      ) : (
        <Empty title="The schema has no vertex label yet">
          Add one, and a program that writes and reads a vertex shows here.
        </Empty>
      )}
    </>
  );
}

export function Connect({ graph }: { graph: GraphView }): ReactNode {
  const [client, setClient] = useState<keyof Snippets>('curl');
  const gateways = useRead('listGateways', { params: { cluster: graph.cluster } });
  const tabs = CLIENTS.map((value) => ({ value, label: value }));
  return (
    <Panel
      title="Connect"
      aside={<Tabs label="Client" current={client} tabs={tabs} onChoose={setClient} />}
    >
      <Loaded query={gateways} what="the gateways">
        {({ items }) => {
          const gateway = items.find(({ presence }) => presence === 'live');
          if (!gateway)
            return <Empty title="No gateway is live">Clients reach a graph through one.</Empty>;
          return <Snippet graph={graph} gateway={gateway.url.replace(/\/$/, '')} client={client} />;
        }}
      </Loaded>
    </Panel>
  );
}

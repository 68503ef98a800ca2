import { SquareTerminal } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { GraphName } from '../../server/contract/names.ts';
import { isProblem } from '../../server/contract/api/problem.ts';
import type { GraphView } from '../../server/contract/state/views.ts';
import { OperatorOnly } from '../access/role.tsx';
import { History } from '../activity/history.tsx';
import { Operations } from '../activity/operations.tsx';
import { RelatedAlerts } from '../alerts/alert-list.tsx';
import { Connect } from '../console/connect.tsx';
import { addressOf } from '../data/address.ts';
import { Old } from '../data/age.tsx';
import { GraphIndexes } from '../indexes/graph-indexes.tsx';
import { TrafficCharts } from '../queries/traffic-charts.tsx';
import { Builds } from '../schema/builds.tsx';
import { Generations } from '../schema/generations.tsx';
import { Page } from '../shell/page.tsx';
import { buttonClass } from '../ui/button.tsx';
import { CodeBlock } from '../ui/copy.tsx';
import { countOf, inWords, nameOfGraph } from '../ui/format.ts';
import { Empty, EmptyCard, Loaded } from '../ui/loaded.tsx';
import { Facts, Panel } from '../ui/panel.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { Ago } from '../ui/time.tsx';
import { GraphBindings } from './graph-bindings.tsx';
import { readyOn } from './graph-columns.tsx';
import { DropGraph } from './graph-controls.tsx';
import { RetryNow } from './retry-now.tsx';
import { SchemaPanel } from '../schema/schema-panel.tsx';
import { useNamedGraph } from './named-graph.ts';

function GraphBody({ graph }: { graph: GraphView }): ReactNode {
  const { space, name, status, spec } = graph;
  return (
    <div className="space-y-4">
      <Facts
        facts={{
          'Ready on': readyOn(status),
          Generation: graph.generation,
          'Graph space': space,
          [graph.origin === 'adopted' ? 'Adopted' : 'Created']: <Ago at={graph.createdAt} />,
          Template: spec.template && inWords(spec.template),
          Uid: <code className="text-xs font-normal">{graph.uid}</code>,
        }}
      />
      <RelatedAlerts about={{ space, name }} />
      <Builds graph={graph} />
      <Panel
        title="Bindings"
        aside={
          <span className="text-xs text-muted">{countOf(status.replicas.length, 'replica')}</span>
        }
      >
        {status.replicas.length ? (
          <GraphBindings graph={graph} />
        ) : (
          <Empty title="The cluster has no replicas" />
        )}
      </Panel>
      <TrafficCharts of={{ space, name }} more />
      <Connect graph={graph} />
      <Panel title="Operations">
        <Operations of={{ space, name }} />
      </Panel>
      <GraphIndexes graph={graph} />
      <div className="grid items-start gap-4 lg:grid-cols-2">
        <div className="min-w-0 space-y-4">
          <SchemaPanel graph={graph} />
          {spec.config && (
            <Panel title="Engine settings">
              <CodeBlock>{JSON.stringify(spec.config, null, 2)}</CodeBlock>
            </Panel>
          )}
        </div>
        <div className="min-w-0 space-y-4">
          <Generations graph={graph} />
          <History about={{ space, name }} uid={graph.uid} />
        </div>
      </div>
    </div>
  );
}

function MissingGraph({ graph }: { graph: GraphName }): ReactNode {
  return (
    <>
      <EmptyCard title={`There is no graph named ${nameOfGraph(graph)}`}>
        It was dropped or rolled back, or never existed.
      </EmptyCard>
      <Panel title="Operations">
        <Operations of={graph} />
      </Panel>
      <History about={graph} />
    </>
  );
}

export function GraphDetail(): ReactNode {
  const { cluster, named, query } = useNamedGraph();
  const graph = isProblem(query.error, 'not-found') ? undefined : query.data;
  const troubled =
    graph?.status.error ||
    (graph && ['FAILED', 'DEGRADED', 'DROPPING'].includes(graph.status.state));
  return (
    <Page
      title={named.name ? nameOfGraph(named) : 'No graph chosen'}
      parent={{ label: 'Graphs', href: addressOf.page('/graphs/', cluster) }}
      badges={
        graph && (
          <Old when={query.isError}>
            <StateBadge state={graph.status.state} />
          </Old>
        )
      }
      actions={
        graph && (
          <>
            {troubled && <RetryNow of={graph} />}
            <OperatorOnly>
              <Link
                href={addressOf.console(cluster, graph)}
                prefetch={false}
                className={buttonClass()}
              >
                <SquareTerminal /> Console
              </Link>
            </OperatorOnly>
            {graph.status.state !== 'DROPPING' && <DropGraph key={graph.uid} graph={graph} />}
          </>
        )
      }
    >
      {named.name && (
        <Loaded query={query} what="the graph" missing={<MissingGraph graph={named} />}>
          {(graph) => <GraphBody key={graph.uid} graph={graph} />}
        </Loaded>
      )}
    </Page>
  );
}

import type { ReactNode } from 'react';
import { isProblem } from '../../server/contract/api/problem.ts';
import { isMissed } from '../../server/contract/replica.ts';
import { bindingState } from '../../server/contract/state/status.ts';
import type { ReplicaView } from '../../server/contract/state/views.ts';
import { History } from '../activity/history.tsx';
import { RelatedAlerts } from '../alerts/alert-list.tsx';
import { addressOf, useChoice, useParam } from '../data/address.ts';
import { Old, useIsOld } from '../data/age.tsx';
import { useCluster } from '../data/cluster.ts';
import { useDrainPoll } from '../data/replicas.ts';
import { useRead } from '../data/use-read.ts';
import { BINDING_COLUMNS, BindingGrid } from '../graphs/binding-grid.tsx';
import { RetryNow } from '../graphs/retry-now.tsx';
import { TrafficCharts } from '../queries/traffic-charts.tsx';
import { Page } from '../shell/page.tsx';
import { Callout, EngineMessage } from '../ui/callout.tsx';
import { TabFilter } from '../ui/filters.tsx';
import { inWords, sumOf } from '../ui/format.ts';
import { Empty, EmptyCard, Loaded } from '../ui/loaded.tsx';
import { Facts, Panel } from '../ui/panel.tsx';
import { StateBadge, Tag } from '../ui/state-badge.tsx';
import { Ago } from '../ui/time.tsx';
import { absenceOf, shownBindingOf, shownStateOf } from './absence.ts';
import { Forget } from './forget.tsx';
import { DrainReplica, UndrainReplica } from './replica-controls.tsx';
import { StaleSchemas } from './stale-schemas.tsx';
import { ReplicaTrafficPanel } from './traffic-figures.tsx';
import { Vital } from './vitals.tsx';

/** An absent replica has one cause for all its bindings, and the page has given it. */
const ABSENT_COLUMNS = BINDING_COLUMNS.slice(0, 3);

function Bindings({ replica }: { replica: ReplicaView }): ReactNode {
  const { id, bindings, presence } = replica;
  const state = useChoice('state', bindingState.options);
  const tabs = bindingState.options
    .filter((value) => bindings[value] || value === state)
    .map((value) => ({
      value,
      label: inWords(shownBindingOf(value, shownStateOf(replica))),
      count: bindings[value],
    }));
  return (
    <Panel
      title="Bindings"
      aside={
        <TabFilter
          param="state"
          label="State"
          current={state}
          tabs={[{ value: undefined, label: 'All', count: sumOf(bindings) }, ...tabs]}
        />
      }
    >
      <BindingGrid
        query={{ replica: id, state }}
        columns={presence === 'live' ? BINDING_COLUMNS : ABSENT_COLUMNS}
        empty={
          <Empty
            title={
              state ? `No binding is ${state.toLowerCase()}` : 'The cluster has no graphs to bind'
            }
          />
        }
      />
    </Panel>
  );
}

function DrainVerdict({ usedBy }: { usedBy: string[] }): ReactNode {
  if (useIsOld())
    return <Callout tone="neutral" title="Whether it is safe to stop is not known now" />;
  if (!usedBy.length) return <Callout tone="good" title="No gateway uses it: safe to stop" />;
  return (
    <Callout tone="busy" title="Not yet safe to stop">
      <ul>
        {usedBy.map((words) => (
          <li key={words} className="first-letter:uppercase">
            {words}.
          </li>
        ))}
      </ul>
    </Callout>
  );
}

function ReplicaBody({ replica }: { replica: ReplicaView }): ReactNode {
  const { id, presence, gremlinUrl } = replica;
  const absence = absenceOf(replica);
  const address = (url: string): ReactNode => <code className="text-xs font-normal">{url}</code>;
  return (
    <div className="space-y-4">
      {absence && (
        <Callout tone={isMissed(replica) ? 'bad' : 'neutral'} title={absence.words}>
          {absence.error && <EngineMessage>{absence.error}</EngineMessage>}
        </Callout>
      )}
      {replica.usedBy && <DrainVerdict usedBy={replica.usedBy} />}
      <Facts
        facts={{
          [{ live: 'Joined', silent: 'Last live', down: 'Last live', declared: 'Declared' }[
            presence
          ]]: <Ago at={replica.since} />,
          ...(replica.draining && replica.drained && { Drained: <Ago at={replica.drained.at} /> }),
          Watch: <Vital of={replica} show="watch" />,
          Lag: <Vital of={replica} show="lag" />,
          Reconnects: <Vital of={replica} show="reconnects" />,
          Address: address(replica.url),
          ...(gremlinUrl && { Gremlin: address(gremlinUrl) }),
          Version: replica.version,
          'Prepares graphs':
            replica.capabilities && (replica.capabilities.provisions ? 'Yes' : 'No'),
        }}
      />
      <RelatedAlerts about={{ replica: id }} />
      {replica.bindings.STALE > 0 && <StaleSchemas replica={id} />}
      <ReplicaTrafficPanel replica={id} />
      <TrafficCharts of={{ replica: id }} more />
      <Bindings replica={replica} />
      <History about={{ replica: id }} />
    </div>
  );
}

function Controls({
  replica: { id, presence, draining, bindings },
}: {
  replica: ReplicaView;
}): ReactNode {
  return (
    <>
      {bindings.FAILED + bindings.STALE > 0 && <RetryNow of={{ replica: id }} />}
      {draining ? <UndrainReplica id={id} /> : <DrainReplica id={id} />}
      {presence !== 'live' && <Forget member="replica" id={id} />}
    </>
  );
}

export function ReplicaDetail(): ReactNode {
  const cluster = useCluster().name;
  const id = useParam('id') ?? '';
  const everyMs = useDrainPoll();
  const query = useRead(
    'getReplica',
    { params: { cluster, replica: id } },
    { enabled: id !== '', everyMs },
  );
  const replica = isProblem(query.error, 'not-found') ? undefined : query.data;
  const missing = (
    <>
      <EmptyCard title={`There is no replica named ${id}`}>
        It was forgotten, or never joined.
      </EmptyCard>
      <History about={{ replica: id }} />
    </>
  );
  return (
    <Page
      title={id || 'No replica chosen'}
      parent={{ label: 'Replicas', href: addressOf.page('/replicas/', cluster) }}
      badges={
        replica && (
          <Old when={query.isError}>
            <StateBadge state={shownStateOf(replica)} />
            {replica.draining && replica.state !== 'draining' && <Tag>Drained</Tag>}
          </Old>
        )
      }
      actions={replica && <Controls replica={replica} />}
    >
      {id && (
        <Loaded query={query} what="the replica" missing={missing}>
          {(replica) => <ReplicaBody replica={replica} />}
        </Loaded>
      )}
    </Page>
  );
}

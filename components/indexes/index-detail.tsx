import type { ReactNode } from 'react';
import { isFailing } from '../../server/contract/indexes/status.ts';
import type { IndexView } from '../../server/contract/indexes/status.ts';
import { DEFAULT_SPACE } from '../../server/contract/names.ts';
import { isProblem } from '../../server/contract/api/problem.ts';
import { RelatedAlerts } from '../alerts/alert-list.tsx';
import { addressOf, useParam } from '../data/address.ts';
import { Old } from '../data/age.tsx';
import { useCluster } from '../data/cluster.ts';
import { useLatest } from '../data/index-feed.ts';
import { useRead } from '../data/use-read.ts';
import { Page } from '../shell/page.tsx';
import { Callout, EngineMessage } from '../ui/callout.tsx';
import { inWords } from '../ui/format.ts';
import { GraphLink } from '../ui/links.tsx';
import { EmptyCard, Loaded } from '../ui/loaded.tsx';
import { Facts } from '../ui/panel.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { Ago } from '../ui/time.tsx';
import { DeadLetters } from './dead-letters.tsx';
import { BACKEND_WORDS, lagWords, progressWords } from './figures.ts';
import { IndexCharts } from './index-charts.tsx';
import { ChangeMode, PauseOrResume } from './index-controls.tsx';
import { Progress } from './progress.tsx';
import { Deferral, Protection } from './protection.tsx';
import { TrialPanel } from './trial-panel.tsx';
import { VerifyPanel } from './verify-panel.tsx';

/** An error that the index has recovered from keeps its place for this long. */
const RECENT_ERROR_MS = 3_600_000;

function Conditions({ index }: { index: IndexView }): ReactNode {
  const { indexers, paused, mode, lastError, fill, backend, cluster, at } = index;
  const failing = isFailing(index);
  const ours = backend !== 'engine';
  const recent = lastError && Date.parse(at) - Date.parse(lastError.at) < RECENT_ERROR_MS;
  return (
    <>
      {index.refusal && (
        <Callout tone="bad" title="This index cannot be verified or repaired">
          <EngineMessage>{index.refusal.message}</EngineMessage>
        </Callout>
      )}
      <Protection index={index} />
      {!indexers && ours && (
        <Callout tone="bad" title={`No indexer is running for ${BACKEND_WORDS[backend]}`}>
          <p>
            Writes are queued and none is lost. Start one with{' '}
            <code className="text-xs">graphwarden indexer --cluster {cluster}</code>.
          </p>
        </Callout>
      )}
      <Deferral index={index} />
      {paused && (
        <Callout tone="warn" title="Indexing is paused">
          <p>
            {!ours && mode === 'direct'
              ? 'The engine still writes the index. What it loses is queued, and repaired when you resume.'
              : 'Writes are queued, and searches miss them until you resume.'}
            {ours && mode === 'direct' && ' Each write answers that it is not yet searchable.'}
          </p>
        </Callout>
      )}
      {lastError && (failing || recent) && (
        <Callout
          tone={failing ? 'bad' : 'neutral'}
          title={failing ? 'The backend is failing, and the indexers keep trying' : 'Last error'}
        >
          <EngineMessage>{lastError.message}</EngineMessage>
        </Callout>
      )}
      {fill && (
        <Callout tone={index.state === 'filling' ? 'busy' : 'neutral'} title="Not yet filled">
          <Progress label="Filling" done={fill.scanned} total={fill.total} />
          <p className="tabular-nums">
            Queued {progressWords(fill.scanned, fill.total)} elements. Searches may miss the rest.
          </p>
        </Callout>
      )}
    </>
  );
}

function IndexBody({ index }: { index: IndexView }): ReactNode {
  const { space, name } = index.graph;
  const { lastError, label, on } = index;
  return (
    <div className="space-y-4">
      <Facts
        facts={{
          Graph: <GraphLink graph={index.graph} />,
          Covers: label === null ? `All ${on}` : `${label} ${on}`,
          Properties: index.properties.join(', '),
          Backend: BACKEND_WORDS[index.backend],
          Mode: inWords(index.mode),
          Indexers: index.indexers,
          ...(index.backend === 'engine' && { 'Log lag': lagWords(index.lagMs) }),
          'Last error': lastError && (
            <span title={lastError.message}>
              <Ago at={lastError.at} />
            </span>
          ),
        }}
      />
      <Conditions index={index} />
      <IndexCharts index={index} />
      <RelatedAlerts about={{ space, name }} />
      <div className="grid gap-4 lg:grid-cols-2">
        <DeadLetters index={index} />
        <VerifyPanel index={index} />
      </div>
      <TrialPanel graph={index.graph} indexes={[index]} />
    </div>
  );
}

export function IndexDetail(): ReactNode {
  const cluster = useCluster().name;
  const params = {
    cluster,
    space: useParam('space') ?? DEFAULT_SPACE,
    name: useParam('name') ?? '',
    index: useParam('index') ?? '',
  };
  const chosen = params.name !== '' && params.index !== '';
  const query = useRead('getIndex', { params }, { enabled: chosen });
  const latest = useLatest();
  const index = isProblem(query.error, 'not-found') ? undefined : query.data && latest(query.data);
  const missing = (
    <EmptyCard title={`${params.name} has no search index named ${params.index}`}>
      The index or its graph was dropped, or never existed.
    </EmptyCard>
  );
  return (
    <Page
      title={chosen ? params.index : 'No index chosen'}
      parent={{ label: 'Indexes', href: addressOf.page('/indexes/', cluster) }}
      badges={
        index && (
          <Old when={query.isError}>
            <StateBadge state={index.state} />
          </Old>
        )
      }
      actions={
        index && (
          <>
            <ChangeMode index={index} />
            <PauseOrResume index={index} />
          </>
        )
      }
    >
      {chosen && (
        <Loaded query={query} what="the index" missing={missing}>
          {(read) => <IndexBody key={read.uid} index={latest(read)} />}
        </Loaded>
      )}
    </Page>
  );
}

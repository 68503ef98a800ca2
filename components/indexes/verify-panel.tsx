import type { ReactNode } from 'react';
import {
  differencesOf,
  driftOf,
  hasUnprovenOrphans,
  isMended,
  shownElement,
  UNPROVEN_ORPHANS,
} from '../../server/contract/indexes/status.ts';
import type { IndexVerify, IndexView } from '../../server/contract/indexes/status.ts';
import { Callout, EngineMessage } from '../ui/callout.tsx';
import { countOf, formatCount, inWords } from '../ui/format.ts';
import { Empty } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { fixedRows } from '../ui/steady-rows.ts';
import { Table } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { Ago } from '../ui/time.tsx';
import { progressWords } from './figures.ts';
import { IndexAction } from './index-controls.tsx';
import { Progress } from './progress.tsx';

const SHOWN_OF_A_KIND = 3;

const EXAMPLE_COLUMNS: Column<IndexVerify['examples'][number]>[] = [
  {
    name: 'For example',
    className: 'wrap-anywhere',
    cell: ({ element }) => <code className="text-xs">{element}</code>,
  },
  { name: 'Its document is', className: 'w-32', cell: ({ kind }) => inWords(kind) },
];

function examplesOf(index: IndexView, { examples }: IndexVerify): IndexVerify['examples'] {
  return examples
    .filter(
      (one) => examples.filter(({ kind }) => kind === one.kind).indexOf(one) < SHOWN_OF_A_KIND,
    )
    .map(({ kind, element }) => ({ kind, element: shownElement(index, element) }));
}

function Verdict({ index, verify }: { index: IndexView; verify: IndexVerify }): ReactNode {
  const [{ indexers }, { unjudged }] = [index, verify];
  const { repair, checked, total, missing, stale, orphaned, spared, error, finishedAt } = verify;
  const found = `${formatCount(missing)} missing, ${formatCount(stale)} stale, ${formatCount(orphaned)} orphaned`;
  if (verify.state !== 'done') {
    const doing = verify.routine ? 'Checking by the schedule' : repair ? 'Repairing' : 'Verifying';
    const waits = verify.state === 'waiting' || !indexers;
    return (
      <Callout
        tone={error || !indexers ? 'warn' : 'busy'}
        title={waits ? 'Waiting for an indexer' : doing}
      >
        <Progress label={doing} done={checked} total={total} />
        <p className="tabular-nums">
          Checked{' '}
          {verify.side === 'graph'
            ? progressWords(checked, total)
            : `${formatCount(checked)}, and looking for orphans`}
          . So far {found}.
        </p>
        {error && <EngineMessage>{error}</EngineMessage>}
      </Callout>
    );
  }
  const differences = differencesOf(verify);
  const mended = isMended(index);
  const title = `${mended ? 'Mended' : repair ? 'Queued' : 'Found'}  ${countOf(differences - spared, 'difference')}`;
  return (
    <Callout
      tone={
        driftOf({ verify }) ? 'warn' : unjudged || (differences && !mended) ? 'neutral' : 'good'
      }
      title={
        differences
          ? title
          : unjudged
            ? 'No difference among those that could be judged'
            : 'The index matched the graph'
      }
    >
      <p>
        {differences > 0 && `${found}. `}Checked {formatCount(checked)} elements{' '}
        {finishedAt && <Ago at={finishedAt} />}.
      </p>
      {spared > 0 && <p>This repair was automatic, so it spared {countOf(spared, 'orphan')}.</p>}
      {unjudged > 0 && (
        <p>Not judged: {countOf(unjudged, 'element')} whose writes were still queued.</p>
      )}
      {hasUnprovenOrphans(index) && <p>{UNPROVEN_ORPHANS}</p>}
    </Callout>
  );
}

export function VerifyPanel({ index }: { index: IndexView }): ReactNode {
  const { verify } = index;
  const busy =
    verify && verify.state !== 'done' && !verify.routine ? 'One is under way.' : undefined;
  return (
    <Panel
      title="Verify"
      aside={
        <div className="flex gap-2">
          <IndexAction index={index} action="verifyIndex" blocked={busy} />
          <IndexAction
            index={index}
            action="repairIndex"
            look={driftOf(index) ? 'primary' : 'plain'}
            blocked={verify?.repair ? busy : undefined}
          />
        </div>
      }
    >
      {verify ? (
        <div className="p-3">
          <Verdict verify={verify} index={index} />
        </div>
      ) : (
        <Empty title="Never verified">
          Verify compares the index with the graph while both are in use. Repair also queues what
          differs.
        </Empty>
      )}
      {verify && verify.examples.length > 0 && (
        <Table
          what="the first differences"
          columns={EXAMPLE_COLUMNS}
          rows={fixedRows(examplesOf(index, verify), ({ kind, element }) => kind + element)}
        />
      )}
    </Panel>
  );
}

import { parse, stringify } from 'lossless-json';
import type { ReactNode } from 'react';
import type { ConsoleResult, Question } from '../../server/contract/queries/console.ts';
import { Callout, EngineMessage } from '../ui/callout.tsx';
import { CodeBlock } from '../ui/copy.tsx';
import { Tabs } from '../ui/filters.tsx';
import { countOf, formatLatency } from '../ui/format.ts';
import { Empty } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { fixedRows } from '../ui/steady-rows.ts';
import { Table } from '../ui/table.tsx';
import { Picture } from './picture.tsx';
import { cellsOf, compare } from './rows.ts';

const MOST_COLUMNS = 30;
const VIEWS = ['Table', 'JSON', 'Picture'];

function RowTable({ rows, what }: { rows: string[]; what: string }): ReactNode {
  const all = rows.map(cellsOf);
  const names = [...new Set(all.flatMap((cells) => [...cells.keys()]))];
  const columns = names.slice(0, MOST_COLUMNS).map((name) => ({
    name,
    cell: (cells: Map<string, string>) =>
      cells.has(name) ? (
        <code className="line-clamp-3 max-w-96 min-w-16 text-xs wrap-anywhere">
          {cells.get(name)}
        </code>
      ) : null,
  }));
  return (
    <>
      <Table what={what} columns={columns} rows={fixedRows(all, (_, place) => String(place))} />
      {names.length > MOST_COLUMNS && (
        <p className="border-t px-4 py-2 text-muted">
          JSON has {countOf(names.length - MOST_COLUMNS, 'more field')}.
        </p>
      )}
    </>
  );
}

function summaryOf({ rows, more, ms }: ConsoleResult): string {
  return `${more ? 'The first ' : ''}${countOf(rows.length, 'row')}, in ${formatLatency(ms)}`;
}

function Comparison({ results }: { results: ConsoleResult[] }): ReactNode {
  const { odd, differ, partial } = compare(results);
  const title = differ
    ? 'The answers differ'
    : partial
      ? 'Not every answer could be compared'
      : `All ${countOf(results.length, 'replica')} gave the same answer`;
  return (
    <>
      <Callout tone={differ ? 'warn' : partial ? 'neutral' : 'good'} title={title}>
        {differ && 'Writes in between, or a limit on rows that have no order, can cause that too.'}
      </Callout>
      <Panel title="Replicas">
        <ul className="divide-y">
          {results.map((result, place) => (
            <li key={result.replica}>
              <div className="flex flex-wrap items-baseline gap-x-4 px-4 py-2">
                <span className="font-medium">{result.replica}</span>
                {result.error === null ? (
                  <span className="text-muted">{summaryOf(result)}</span>
                ) : (
                  <EngineMessage>{result.error}</EngineMessage>
                )}
                {!!odd[place]?.length && <span>Rows that another replica lacks:</span>}
              </div>
              {!!odd[place]?.length && (
                <RowTable rows={odd[place]} what={`the rows that differ on ${result.replica}`} />
              )}
            </li>
          ))}
        </ul>
      </Panel>
    </>
  );
}

interface Props {
  results: ConsoleResult[];
  compared: boolean;
  view: string;
  onView: (view: string) => void;
  ask: (question: Question) => Promise<ConsoleResult[]>;
}

export function Results({ results, compared, ask, view, onView }: Props): ReactNode {
  const result = results.find(({ error }) => error === null);
  return (
    <>
      {compared && <Comparison results={results} />}
      {!compared && results[0]?.error && (
        <Callout tone="bad" title="The query failed">
          <EngineMessage>{results[0].error}</EngineMessage>
        </Callout>
      )}
      {result && (
        <Panel
          title="Result"
          aside={
            <div className="flex flex-wrap items-center gap-3">
              <span className="text-xs text-muted">
                {summaryOf(result)}
                {result.replica && `, from ${result.replica}`}
              </span>
              <Tabs
                label="Shown as"
                current={view}
                tabs={VIEWS.map((value) => ({ value, label: value }))}
                onChoose={onView}
              />
            </div>
          }
        >
          {!result.rows.length ? (
            <Empty title="There are no rows" />
          ) : view === 'Table' ? (
            <RowTable rows={result.rows} what="the result" />
          ) : view === 'JSON' ? (
            <CodeBlock>
              {stringify(
                result.rows.map((row) => parse(row)),
                null,
                2,
              ) ?? ''}
            </CodeBlock>
          ) : result.vertices.length ? (
            <Picture first={result} ask={ask} />
          ) : (
            <Empty title="The result holds no vertex or edge" />
          )}
        </Panel>
      )}
    </>
  );
}

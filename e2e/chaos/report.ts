import { table } from '../../server/cli/terminal.ts';
import type { Violation } from './checker.ts';
import type { History, Op } from './history.ts';

const SHOWN_OF_A_RULE = 3;
const LOOK_BACK_MS = 15_000;

const seconds = (ms: number) => `${(ms / 1000).toFixed(3)}s`;

function describe({ client, kind, graph, life, key, property, via, outcome, note }: Op) {
  const what = [kind, `${graph}#${life}`, key, property].filter(Boolean).join(' ');
  return `${client}: ${what} via ${via} -> ${outcome}${note ? ` (${note})` : ''}`;
}

/** The calls that show a violation, among the faults of their time. For the aftermath, the last faults. */
function timeline({ faults }: History, { ops }: Violation) {
  const near = ops.length
    ? faults.filter(({ start, end }) =>
        ops.some((op) => start < op.end && end > op.start - LOOK_BACK_MS),
      )
    : faults.slice(-12);
  const rows = [
    ...near.map((fault) => ({ ...fault, words: `fault: ${fault.kind} ${fault.target}` })),
    ...ops.map((op) => ({ ...op, words: describe(op) })),
  ].sort((a, b) => a.start - b.start);
  return table(rows.map(({ start, end, words }) => ['  ', seconds(start), seconds(end), words]));
}

function counts(names: string[]) {
  const counted = new Map<string, number>();
  for (const name of names.toSorted()) counted.set(name, (counted.get(name) ?? 0) + 1);
  return [...counted].map(([name, count]) => `${count} ${name}`).join(', ');
}

export function report(history: History, violations: Violation[]): string {
  const { seed, engine, ops, faults } = history;
  const kinds = [...new Set(ops.map(({ kind }) => kind))].sort();
  const shown = violations.filter(
    ({ rule }, place) =>
      violations.slice(0, place).filter((earlier) => earlier.rule === rule).length <
      SHOWN_OF_A_RULE,
  );
  return [
    `Seed ${seed} on ${engine}: ${faults.length} faults (${counts(faults.map(({ kind }) => kind.split(',')[0]))})`,
    ...table(
      kinds.map((kind) => [
        '',
        kind,
        counts(ops.filter((op) => op.kind === kind).map(({ outcome }) => outcome)),
      ]),
    ),
    ...shown.flatMap((one) => ['', `${one.rule}: ${one.words}`, ...timeline(history, one)]),
    '',
    violations.length
      ? `FAILED with seed ${seed}: ${counts(violations.map(({ rule }) => rule))}`
      : 'Every rule held.',
  ].join('\n');
}

import { isLosslessNumber, parse, stringify } from 'lossless-json';
import type { ConsoleResult } from '../../server/contract/queries/console.ts';

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !isLosslessNumber(value);
const textOf = (value: unknown): string =>
  typeof value === 'string' ? value : (stringify(value) ?? '');

/** A row as named cells. An element's properties have columns of their own. */
export function cellsOf(row: string): Map<string, string> {
  const value = parse(row);
  if (!isRecord(value)) return new Map([['value', textOf(value)]]);
  const { properties, ...own } = value;
  const spread =
    isRecord(properties) && Object.keys(properties).every((name) => !Object.hasOwn(own, name));
  const fields = spread ? { ...own, ...properties } : value;
  return new Map(Object.entries(fields).map(([name, field]) => [name, textOf(field)]));
}

/** The same value, with the fields of every object in it sorted by name. */
function inOrder(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inOrder);
  if (!isRecord(value)) return value;
  const names = Object.keys(value).sort();
  return Object.fromEntries(names.map((name) => [name, inOrder(value[name])]));
}

export interface Comparison {
  /** For each result, its rows that some other answer lacks. */
  odd: string[][];
  differ: boolean;
  /** Some replica did not answer, or had more rows than it gave. */
  partial: boolean;
}

/** Neither the order of rows nor that of fields counts. */
export function compare(results: ConsoleResult[]): Comparison {
  const keyed = results.map(({ rows }) => {
    const seen = new Map<string, number>();
    return new Map(
      rows.map((row) => {
        const text = stringify(inOrder(parse(row))) ?? '';
        // Copies of a row are numbered, so that each needs its own match in the other answers.
        const copy = (seen.get(text) ?? 0) + 1;
        seen.set(text, copy);
        return [`${copy} ${text}`, row];
      }),
    );
  });
  const answered = keyed.filter((_, place) => results[place]?.error === null);
  const odd = keyed.map((own) =>
    [...own].flatMap(([key, row]) => (answered.every((other) => other.has(key)) ? [] : row)),
  );
  return {
    odd,
    differ: odd.some(({ length }) => length),
    partial: results.some(({ error, more }) => error !== null || more),
  };
}

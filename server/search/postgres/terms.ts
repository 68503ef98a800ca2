/**
 * Words, exact values and numbers all become lexemes of one tsvector, so that one GIN index answers every
 * search. They are made here, not by PostgreSQL's parser, whose words depend on the database's locale.
 */
import { createHash } from 'node:crypto';
import type { Document, FieldType, Filter, IndexShape, Value } from '../backend.ts';
import type { TextQuery } from '../query.ts';
import { wordsOf } from '../words.ts';

const SIGN = 1n << 63n;
const LAST = (1n << 64n) - 1n;
const DIGITS = 16;
const LONGEST_PLAIN = 64;
const LAST_POSITION = 16_383;
const bits = new DataView(new ArrayBuffer(8));

/** Part of the uid leads, so that one index's searches do not wade through another's entries. */
function lexeme({ uid }: IndexShape, field: number, body: string): string {
  return `'${uid.slice(-6)}${field}${body.replace(/['\\]/g, '$&$&')}'`;
}

/** A number as an unsigned 64-bit one that sorts as it does. */
function ordinal(type: FieldType, value: Value): bigint {
  if (type === 'long') return BigInt(value) + SIGN;
  bits.setFloat64(0, Number(value) + 0);
  const raw = bits.getBigUint64(0);
  return raw & SIGN ? LAST - raw : raw + SIGN;
}

const hex = (number: bigint): string => number.toString(16).padStart(DIGITS, '0');

function exact(type: FieldType, value: Value): string {
  if (type === 'long' || type === 'double') return `=${hex(ordinal(type, value))}`;
  const text = String(value);
  return text.length > LONGEST_PLAIN || text.includes('\0')
    ? `#${createHash('sha256').update(text).digest('base64url')}`
    : `=${text}`;
}

/** The fewest beginnings of hex numbers that cover `low` to `high`, both included. */
function coveringPrefixes(low: bigint, high: bigint): string[] {
  const prefixes: string[] = [];
  while (low <= high) {
    let free = 0;
    let size = 1n;
    for (; low % (size * 16n) === 0n && low + size * 16n - 1n <= high; size *= 16n) free++;
    prefixes.push(hex(low).slice(0, DIGITS - free));
    low += size;
  }
  return prefixes;
}

/** PostgreSQL takes 1 MB of lexemes, or some 50,000 different words. A document with more becomes a dead letter. */
export function vectorOf(index: IndexShape, document: Document): string {
  const lexemes: string[] = [];
  let position = 0;
  index.fields.forEach(({ type }, field) => {
    for (const value of document[field] ?? []) {
      lexemes.push(lexeme(index, field, exact(type, value)));
      if (type !== 'text') continue;
      for (const word of wordsOf(String(value)))
        lexemes.push(`${lexeme(index, field, `~${word}`)}:${Math.min(++position, LAST_POSITION)}`);
    }
  });
  return lexemes.join(' ');
}

/** For each word, the lexemes of which a document needs one. */
export function wordChoices(index: IndexShape, { words, fields }: TextQuery): string[][] {
  if (!words.length) return [[]];
  return words.map((spellings) =>
    fields.flatMap((field) => spellings.map((word) => lexeme(index, field, `~${word}`))),
  );
}

/** The lexemes, or beginnings of them, of which a document needs one. */
export function filterChoices(index: IndexShape, filter: Filter): string[] {
  const type = index.fields[filter.field]?.type ?? 'keyword';
  if ('equals' in filter) return [lexeme(index, filter.field, exact(type, filter.equals))];
  const { low, high } = inclusiveBounds(filter.range, (value) => ordinal(type, value));
  return coveringPrefixes(low, high).map(
    (prefix) => `${lexeme(index, filter.field, `=${prefix}`)}:*`,
  );
}

function inclusiveBounds(
  { gt, gte, lt, lte }: Extract<Filter, { range: unknown }>['range'],
  place: (value: Value) => bigint,
): { low: bigint; high: bigint } {
  const lows = [gt === undefined ? 0n : place(gt) + 1n, gte === undefined ? 0n : place(gte)];
  const highs = [lt === undefined ? LAST : place(lt) - 1n, lte === undefined ? LAST : place(lte)];
  return {
    low: lows.reduce((a, b) => (a > b ? a : b), 0n),
    high: highs.reduce((a, b) => (a < b ? a : b), LAST),
  };
}

import type { z } from 'zod';
import { BadQueryError } from './backend.ts';
import type { IndexShape, Page, Query } from './backend.ts';
import { spellingsOf, wordsOf } from './words.ts';

/** Longer values are found by their words only: Lucene takes no term above 32 KB. */
export const EXACT_LENGTH = 8191;
const MAX_WORDS = 32;
/** Below the 1,024 clauses that Lucene allows. */
const MAX_CLAUSES = 900;

export interface TextQuery {
  /** For each word, its spellings. */
  words: string[][];
  fields: number[];
}

/** Refuses what some backend could not answer, and gives the words and the fields to look in. */
export function checkQuery(index: IndexShape, { text, filters }: Query): TextQuery | undefined {
  for (const filter of filters) {
    const field = index.fields[filter.field];
    if (!field) throw new BadQueryError(`The index has no field ${filter.field}.`);
    if ('range' in filter && field.type !== 'long' && field.type !== 'double')
      throw new BadQueryError(`${field.name} is not a number or a date, so it has no ranges.`);
    if ('equals' in filter && String(filter.equals).length > EXACT_LENGTH)
      throw new BadQueryError(`An exact value may have at most ${EXACT_LENGTH} characters.`);
  }
  if (!text) return undefined;
  const words = [...new Set(wordsOf(text.words))].map(spellingsOf);
  const fields = index.fields.flatMap(({ type }, field) =>
    type === 'text' && (text.fields?.includes(field) ?? true) ? [field] : [],
  );
  const spellings = Math.max(1, ...words.map(({ length }) => length));
  const most = Math.min(MAX_WORDS, Math.floor(MAX_CLAUSES / fields.length / spellings));
  if (words.length > most) throw new BadQueryError(`A search may have at most ${most} words.`);
  return { words, fields };
}

/** Makes a page from up to `limit + 1` rows: the extra one shows that there is a next page. */
export function pageOf(rows: { id: string; place: unknown }[], limit: number): Page {
  const ids = rows.slice(0, limit).map(({ id }) => id);
  if (rows.length <= limit) return { ids };
  return { ids, next: Buffer.from(JSON.stringify(rows[limit - 1]?.place)).toString('base64url') };
}

export function readCursor<Place>(cursor: string, form: z.ZodType<Place>): Place {
  try {
    return form.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch (cause) {
    throw new BadQueryError('The cursor is not from this search. Start again without it.', {
      cause,
    });
  }
}

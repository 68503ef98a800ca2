import { z } from 'zod';
import { duration, parseDuration } from '../../contract/duration.ts';
import type { DataType } from '../../contract/schema/schema.ts';
import { isJsonObject } from '../../runtime/json.ts';
import type { Filter, Query, Value } from '../../search/backend.ts';
import type { DefinedIndex } from '../../store/index-work/catalog.ts';
import { indexValue } from '../../store/index-work/shape.ts';
import { ORDERED, readItem } from '../data/values.ts';
import { invalid } from '../errors.ts';
import { repeated, wholeNumber } from '../input.ts';
import { readClientJson } from '../json.ts';
import { limits } from '../limits.ts';
import type { Schema } from '../schema/schema.ts';

export const searchQuery = z.strictObject({
  text: z.string().optional(),
  fields: repeated.optional(),
  where: z.string().optional(),
  limit: wholeNumber(1, limits.searchPage).default(20),
  page: z.string().optional(),
  token: wholeNumber(1, Number.MAX_SAFE_INTEGER).optional(),
  timeout: duration(limits.searchWaitMs).transform(parseDuration).default(5000),
});

const BOUNDS = ['gt', 'gte', 'lt', 'lte'];

function placeOf({ name: index, definition }: DefinedIndex, name: string, field: string): number {
  const place = definition.properties.indexOf(name);
  if (place < 0)
    throw invalid(
      field,
      `names '${name}', but the index '${index}' has only ${definition.properties.join(', ')}`,
    );
  return place;
}

function readFilter(schema: Schema, index: DefinedIndex, name: string, given: unknown): Filter {
  const field = placeOf(index, name, 'where');
  const at = `where.${name}`;
  const key = schema.key(name, at);
  const read = (value: unknown, of: string): Value =>
    indexValue(key.data_type.toLowerCase() as DataType, readItem(key, value, of));
  if (!isJsonObject(given)) return { field, equals: read(given, at) };

  if (!ORDERED.includes(key.data_type))
    throw invalid(at, 'must be one value: only numbers and dates have ranges');
  const bounds = Object.entries(given);
  if (bounds.length === 0 || bounds.some(([bound]) => !BOUNDS.includes(bound)))
    throw invalid(at, `must be a value, or a range of ${BOUNDS.join(', ')}`);
  for (const side of ['gt', 'lt'])
    if (side in given && `${side}e` in given)
      throw invalid(at, `cannot have both ${side} and ${side}e`);
  const range = Object.fromEntries(
    bounds.map(([bound, value]) => [bound, read(value, `${at}.${bound}`)]),
  );
  return { field, range };
}

/** Checks a search against its index, and puts it in the backends' terms. */
export function readSearch(
  schema: Schema,
  index: DefinedIndex,
  { text, fields, where = '{}', limit, page }: z.infer<typeof searchQuery>,
): Query {
  const { types } = index.definition;
  const conditions = readClientJson(where, 'where');
  if (!isJsonObject(conditions)) throw invalid('where', 'must be a JSON object');
  if (fields && text === undefined) throw invalid('fields', 'can be given only beside text');
  if (text !== undefined && !types.includes('text'))
    throw invalid('text', `cannot be given: the index '${index.name}' has no text property`);
  const places = fields?.map((name) => {
    const place = placeOf(index, name, 'fields');
    if (types[place] !== 'text') throw invalid('fields', `names '${name}', which is not text`);
    return place;
  });
  return {
    text: text === undefined ? undefined : { words: text, fields: places && [...new Set(places)] },
    filters: Object.entries(conditions).map(([name, given]) =>
      readFilter(schema, index, name, given),
    ),
    limit,
    after: page === '' ? undefined : page,
  };
}

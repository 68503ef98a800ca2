import type { DataType } from '../../contract/schema/schema.ts';
import { readJson } from '../../runtime/exact-json.ts';
import type { Document } from '../../search/backend.ts';
import type { Sql } from '../../store/database.ts';
import { countIndexed, readIndexed, scanIndexed } from '../../store/graph-data/indexed.ts';
import { indexValue } from '../../store/index-work/shape.ts';
import type { Source } from '../source.ts';

const READ_BYTES = 2 * 1024 * 1024;
const COUNT_LIMIT = 20_000_000;

/** `stored` lists the stored value of each indexed property, with null for one that the element lacks. */
function toDocument(types: DataType[], stored: unknown[]): Document | null {
  const document = types.map((type, place) => {
    const value = stored[place];
    if (Array.isArray(value)) return value.map((item) => indexValue(type, item));
    return value === null ? [] : [indexValue(type, value)];
  });
  return document.some((values) => values.length > 0) ? document : null;
}

/** A property's type cannot change while an index has it, so the index's definition is the current schema. */
export function createBuiltinSource(sql: Sql): Source {
  return {
    async read(index, ids) {
      const { types } = index.definition;
      const json = await readIndexed(sql, index, ids, READ_BYTES);
      // Only a long needs the slower reader, which keeps every digit.
      const rows = (types.includes('long') ? readJson(json) : JSON.parse(json)) as (
        unknown[] | null
      )[];
      return rows.map((stored) => stored && toDocument(types, stored));
    },
    async scan(index, page) {
      const ids = await scanIndexed(sql, index, page);
      return { ids, next: ids.length === page.limit ? ids.at(-1) : undefined };
    },
    count: (index) => countIndexed(sql, index, COUNT_LIMIT),
  };
}

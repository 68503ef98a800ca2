import type { Filter, IndexShape } from '../backend.ts';
import type { TextQuery } from '../query.ts';
import { fieldName, storedValue } from '../stored.ts';

function filterClause(index: IndexShape, filter: Filter): object {
  const name = fieldName(filter.field);
  if ('equals' in filter) {
    const whole = index.fields[filter.field]?.type === 'text' ? `${name}.exact` : name;
    return { term: { [whole]: storedValue(filter.equals) } };
  }
  // OpenSearch keeps only the last of two bounds on one side, so the looser is left out.
  const { gt, gte, lt, lte } = filter.range;
  const low = gt !== undefined && (gte === undefined || gt >= gte) ? { gt } : { gte };
  const high = lt !== undefined && (lte === undefined || lt <= lte) ? { lt } : { lte };
  const bounds = Object.entries<number | bigint | undefined>({ ...low, ...high }).flatMap(
    ([side, value]) => (value === undefined ? [] : [[side, storedValue(value)] as const]),
  );
  return { range: { [name]: Object.fromEntries(bounds) } };
}

/** Only term and range clauses, so that nothing in a user's text is ever read as syntax. */
export function queryBody(
  index: IndexShape,
  text: TextQuery | undefined,
  filters: readonly Filter[],
): object {
  if (text && !(text.words.length && text.fields.length)) return { match_none: {} };
  const must = text?.words.map((spellings) => ({
    dis_max: {
      queries: text.fields.flatMap((field) =>
        spellings.map((word) => ({ term: { [fieldName(field)]: word } })),
      ),
    },
  }));
  return { bool: { must, filter: filters.map((filter) => filterClause(index, filter)) } };
}

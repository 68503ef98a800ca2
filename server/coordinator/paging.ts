import { badInput } from '../contract/api/problem.ts';
import type { Page, PageQuery } from '../contract/api/route.ts';

export const encodeCursor = (key: string): string => Buffer.from(key).toString('base64url');
export const decodeCursor = (cursor: string): string => Buffer.from(cursor, 'base64url').toString();

/** Makes text order put `server-9` before `server-10`. */
export function natural(text: string): string {
  return `${text.replace(/\d+/g, (digits) => String.fromCharCode(48 + Math.min(digits.length, 9)) + digits)} `;
}

/** The place of the first of `sorted` whose key comes after `key`. */
export function placeAfter<T>(
  sorted: readonly T[],
  key: string,
  keyOf: (item: T) => string,
): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyOf(sorted[middle] as T) > key) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * One page of items that are in the order of their keys, which must be unique. The cursor is the last
 * key, so paging neither skips nor repeats an item that stays, however the list changes.
 */
export function pageOfSorted<T, View>(
  sorted: readonly T[],
  { limit, cursor, offset = 0 }: PageQuery & { offset?: number },
  keyOf: (item: T) => string,
  view: (item: T) => View,
): Page<View> {
  const from =
    offset + (cursor === undefined ? 0 : placeAfter(sorted, decodeCursor(cursor), keyOf));
  const last = sorted.length > from + limit ? sorted[from + limit - 1] : undefined;
  return {
    items: sorted.slice(from, from + limit).map((item) => view(item)),
    next: last === undefined ? null : encodeCursor(keyOf(last)),
    total: sorted.length,
  };
}

/** As `pageOfSorted`, for items in any order. */
export function paginate<T, View>(
  items: Iterable<T>,
  query: PageQuery,
  keyOf: (item: T) => string,
  view: (item: T) => View,
): Page<View> {
  const keyed = Array.from(items, (item) => ({ item, key: keyOf(item) }));
  return pageOfSorted(
    keyed.sort((a, b) => (a.key < b.key ? -1 : 1)),
    query,
    ({ key }) => key,
    ({ item }) => view(item),
  );
}

/** The key in the cursor of a list whose keys are numbers of at most `most` digits. */
export function digitsIn(cursor: string, most: number): string {
  const digits = decodeCursor(cursor);
  if (/^\d+$/.test(digits) && digits.length <= most) return digits;
  throw badInput([{ field: 'cursor', rule: 'must be the `next` of an earlier page' }]);
}

export function numberIn(cursor: string | undefined): number | undefined {
  return cursor === undefined ? undefined : Number(digitsIn(cursor, 15));
}

/** One page of a log whose entries have rising numbers. */
export async function newestFirst<T>(
  { cursor, limit }: PageQuery,
  read: (before: number | undefined, limit: number) => Promise<T[]>,
  numberOf: (entry: T) => number,
): Promise<Omit<Page<T>, 'total'>> {
  const entries = await read(numberIn(cursor), limit + 1);
  const last = entries.length > limit ? entries[limit - 1] : undefined;
  return {
    items: entries.slice(0, limit),
    next: last ? encodeCursor(String(numberOf(last))) : null,
  };
}

/** Whether `value` passes a filter made by `anyOf`. */
export function among(filter: string | undefined, value: string): boolean {
  return filter === undefined || filter.split(',').includes(value);
}

import type { Page, PageQuery } from '../contract/route.ts';

export const encodeCursor = (key: string): string => Buffer.from(key).toString('base64url');
export const decodeCursor = (cursor: string): string => Buffer.from(cursor, 'base64url').toString();

/** Makes text order put `server-9` before `server-10`. */
export function natural(text: string): string {
  return `${text.replace(/\d+/g, (digits) => String.fromCharCode(48 + Math.min(digits.length, 9)) + digits)} `;
}

/**
 * One page of `items` in the order of their keys, which must be unique. The cursor is the last key, so
 * paging neither skips nor repeats an item that stays, however the list changes.
 */
export function paginate<T, View>(
  items: Iterable<T>,
  { limit, cursor }: PageQuery,
  keyOf: (item: T) => string,
  view: (item: T) => View,
): Page<View> {
  const after = cursor === undefined ? '' : decodeCursor(cursor);
  const all = Array.from(items, (item) => ({ item, key: keyOf(item) }));
  const rest = all.filter(({ key }) => key > after).sort((a, b) => (a.key < b.key ? -1 : 1));
  const last = rest.length > limit ? rest[limit - 1] : undefined;
  return {
    items: rest.slice(0, limit).map(({ item }) => view(item)),
    next: last ? encodeCursor(last.key) : null,
    total: all.length,
  };
}

/** Whether `value` passes a filter made by `anyOf`. */
export function among(filter: string | undefined, value: string): boolean {
  return filter === undefined || filter.split(',').includes(value);
}

/** The `_bulk` format: each item is a line with its action and, but for a delete, a line with its source. */
import { isJsonObject, jsonObject } from '../runtime/json.ts';

export interface BulkItem {
  action: string;
  /** Undefined where the item does not name one document, in words that the queue can hold. */
  target: { index: string; id: string } | undefined;
  /** Its lines, as they were sent. */
  bytes: Buffer;
}

const NEWLINE = 0x0a;
const ACTIONS = ['index', 'create', 'update', 'delete'];
/** OpenSearch's own bound on an id. */
const ID_BYTES = 512;
/** These change which document is meant, or what it becomes. */
const UNPREDICTABLE = ['routing', 'pipeline'];

/** For a `_bulk` whose items may be queued, the index that its path names. Otherwise undefined. */
export function bulkRoute(method: string, target: string): { index?: string } | undefined {
  const match = /^(?:\/([^/?%_][^/?%]*))?\/_bulk(?:\?(.*))?$/.exec(target);
  if (!match || (method !== 'POST' && method !== 'PUT')) return undefined;
  const [, index, query] = match;
  const parameters = new URLSearchParams(query);
  return UNPREDICTABLE.some((name) => parameters.has(name)) ? undefined : { index };
}

function targetOf(about: Record<string, unknown>, pathIndex?: string): BulkItem['target'] {
  const { _index: index = pathIndex, _id: id } = about;
  if (typeof index !== 'string' || typeof id !== 'string') return undefined;
  const storable = /^[^\0\p{Cs}]+$/u.test(id) && Buffer.byteLength(id) <= ID_BYTES;
  return storable && !UNPREDICTABLE.some((name) => name in about) ? { index, id } : undefined;
}

/** Undefined when the body is malformed, which the search engine will say in its own words. */
export function readBulk(body: Buffer, pathIndex?: string): BulkItem[] | undefined {
  const items: BulkItem[] = [];
  for (let start = 0; start < body.length;) {
    let end = body.indexOf(NEWLINE, start);
    if (end < 0) return undefined;
    const line = body.toString('utf8', start, end);
    if (line.trim()) {
      const [[action, about] = ['', undefined], another] = Object.entries(jsonObject(line) ?? {});
      if (!ACTIONS.includes(action) || !isJsonObject(about) || another) return undefined;
      if (action !== 'delete') end = body.indexOf(NEWLINE, end + 1);
      if (end < 0) return undefined;
      const bytes = body.subarray(start, end + 1);
      items.push({ action, target: targetOf(about, pathIndex), bytes });
    }
    start = end + 1;
  }
  return items;
}

/**
 * The answer to the whole request. `passed` is the search engine's answer for the items that were not
 * queued. Undefined when that does not account for each of them.
 */
export function bulkAnswer(
  items: readonly BulkItem[],
  isQueued: (item: BulkItem) => boolean,
  passed: Record<string, unknown> = { took: 0, errors: false, items: [] },
): string | undefined {
  const theirs: unknown[] = Array.isArray(passed.items) ? passed.items : [];
  let next = 0;
  const all = items.map((item) => {
    if (!isQueued(item)) return theirs[next++];
    const { index: _index, id: _id } = item.target ?? {};
    return { [item.action]: { _index, _id, result: 'queued', status: 202 } };
  });
  return next === theirs.length ? JSON.stringify({ ...passed, items: all }) : undefined;
}

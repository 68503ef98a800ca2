import type { EventSummary, ListedEvent } from '../contract/event.ts';

const CHUNK = 1000;
/** A page that would need more ends early. */
const MOST_READ = 20_000;

/** What a message says of its graph, if it is of the kind that comes for each graph at once. */
function wordsOf({ kind, type, message, space, name }: EventSummary): string | undefined {
  const path = `${space}/${name} `;
  if ((kind !== 'binding' && type !== 'graph.adopted') || !message.startsWith(path))
    return undefined;
  return message.slice(path.length).replace(/( at generation \d+)?\.$/, '');
}

/** One page of events, in which the same news of many graphs is one row, unless other news came between. */
export async function readFolded(
  read: (before: number | undefined, limit: number) => Promise<EventSummary[]>,
  before: number | undefined,
  limit: number,
): Promise<{ items: ListedEvent[]; before: number | undefined }> {
  const items: ListedEvent[] = [];
  const open = new Map<string, ListedEvent>();
  for (let total = 0, size = limit + 1; total < MOST_READ; total += size, size = CHUNK) {
    const events = await read(before, size);
    for (const event of events) {
      const words = wordsOf(event);
      const row = words === undefined ? undefined : open.get(words);
      if (row && words) row.folded = { count: (row.folded?.count ?? 1) + 1, from: event.at, words };
      else if (items.length === limit) return { items, before };
      else items.push(event);
      if (words === undefined) open.clear();
      else if (!row) open.set(words, event);
      before = event.revision;
    }
    if (events.length < size) return { items, before: undefined };
  }
  return { items, before };
}

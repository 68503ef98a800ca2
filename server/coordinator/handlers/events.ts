import { eventType } from '../../contract/event.ts';
import { badInput } from '../../contract/api/problem.ts';
import type { Page, PageQuery } from '../../contract/api/route.ts';
import type { EventSummary } from '../../contract/event.ts';
import type { historyRoutes } from '../../contract/routes/history.ts';
import { listEvents } from '../../store/events.ts';
import type { Handlers } from '../context.ts';
import { readFolded } from '../fold.ts';
import { decodeCursor, encodeCursor } from '../paging.ts';

/** A retry that fails as before would bury the rest, and an operation's steps are told by its graph's events. */
const NEWS = eventType.options.filter(
  (type) => !/^(binding\.retried|graph\.sizing|operation\.)/.test(type),
);

function numberIn(cursor: string): number {
  const digits = decodeCursor(cursor);
  if (/^\d{1,15}$/.test(digits)) return Number(digits);
  throw badInput([{ field: 'cursor', rule: 'must be the `next` of an earlier page' }]);
}

/** One page of a log whose entries have rising numbers. */
export async function newestFirst<T>(
  { cursor, limit }: PageQuery,
  read: (before: number | undefined, limit: number) => Promise<T[]>,
  numberOf: (entry: T) => number,
): Promise<Omit<Page<T>, 'total'>> {
  const entries = await read(cursor === undefined ? undefined : numberIn(cursor), limit + 1);
  const last = entries.length > limit ? entries[limit - 1] : undefined;
  return {
    items: entries.slice(0, limit),
    next: last ? encodeCursor(String(numberOf(last))) : null,
  };
}

export const eventHandlers: Handlers<Pick<typeof historyRoutes, 'listEvents'>> = {
  async listEvents({ query: { kind, type, cursor, limit, fold, ...about } }, { withPrisma }) {
    const filter = {
      ...about,
      kinds: kind?.split(','),
      types: type?.split(',') ?? (kind === 'operation' ? undefined : NEWS),
    };
    const read = (before: number | undefined, limit: number): Promise<EventSummary[]> =>
      listEvents(withPrisma, { ...filter, before, limit });
    if (fold !== 'true') return newestFirst({ cursor, limit }, read, ({ revision }) => revision);
    const { items, before } = await readFolded(
      read,
      cursor === undefined ? undefined : numberIn(cursor),
      limit,
    );
    return { items, next: before === undefined ? null : encodeCursor(String(before)) };
  },
};

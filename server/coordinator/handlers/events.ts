import { eventType } from '../../contract/event.ts';
import type { EventSummary } from '../../contract/event.ts';
import type { historyRoutes } from '../../contract/routes/history.ts';
import { listEvents } from '../../store/events.ts';
import type { Handlers } from '../context.ts';
import { readFolded } from '../fold.ts';
import { encodeCursor, newestFirst, numberIn } from '../paging.ts';

/** A retry that fails as before would bury the rest, and an operation's steps are told by its graph's events. */
const NEWS = eventType.options.filter(
  (type) => !/^(binding\.retried|graph\.sizing|operation\.)/.test(type),
);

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
    const { items, before } = await readFolded(read, numberIn(cursor), limit);
    return { items, next: before === undefined ? null : encodeCursor(String(before)) };
  },
};

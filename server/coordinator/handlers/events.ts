import { eventType } from '../../contract/event.ts';
import { badInput } from '../../contract/problem.ts';
import type { historyRoutes } from '../../contract/routes/history.ts';
import { listEvents } from '../../store/events.ts';
import type { Handlers } from '../context.ts';
import { decodeCursor, encodeCursor } from '../paging.ts';

/** A retry that fails as before tells a reader nothing, and would bury the rest. */
const NEWS = eventType.options.filter((type) => type !== 'binding.retried');

function revisionIn(cursor: string): number {
  const digits = decodeCursor(cursor);
  if (/^\d{1,15}$/.test(digits)) return Number(digits);
  throw badInput([{ field: 'cursor', rule: 'must be the `next` of an earlier page' }]);
}

export const eventHandlers: Handlers<Pick<typeof historyRoutes, 'listEvents'>> = {
  async listEvents({ query: { kind, type, cursor, limit, ...about } }, { withPrisma }) {
    const events = await listEvents(withPrisma, {
      ...about,
      kinds: kind?.split(','),
      types: type?.split(',') ?? NEWS,
      before: cursor === undefined ? undefined : revisionIn(cursor),
      limit: limit + 1,
    });
    const last = events.length > limit ? events[limit - 1] : undefined;
    return {
      items: events.slice(0, limit),
      next: last ? encodeCursor(String(last.revision)) : null,
    };
  },
};

import { eventSummary } from '../contract/event.ts';
import type { Event, EventSummary } from '../contract/event.ts';
import type { Position } from '../contract/replica.ts';
import type { Sql } from './database.ts';
import { plain } from './plain.ts';
import type { WithPrisma } from './prisma.ts';

export const EVENT_COLUMNS = [...Object.keys(eventSummary.shape), 'value', 'deleted'].join(', ');

/** Further behind than this, a snapshot is the cheaper way to catch up. */
const REPLAY_LIMIT = 20_000;

/**
 * Every event after `position`. Undefined when they cannot be replayed: the position was compacted,
 * belongs to another history, or is too far behind.
 */
export async function eventsAfter(sql: Sql, position: Position): Promise<Event[] | undefined> {
  const [first, ...rest] = await sql.query<Omit<Event, 'revision'> & { revision: string }>(
    `SELECT ${EVENT_COLUMNS} FROM events
     WHERE revision >= $1 AND (SELECT revision FROM head) <= $1 + ${REPLAY_LIMIT} ORDER BY revision`,
    [position.revision],
  );
  if (first?.id !== position.id) return undefined;
  return rest.map((row) => plain<Event>({ ...row, revision: Number(row.revision) }));
}

export interface EventFilter {
  cluster?: string;
  graph?: string;
  space?: string;
  name?: string;
  replica?: string;
  kinds?: string[];
  types?: string[];
  search?: string;
  from?: string;
  to?: string;
  before?: number;
  limit: number;
}

/** Newest first. */
export async function listEvents(
  withPrisma: WithPrisma,
  filter: EventFilter,
): Promise<EventSummary[]> {
  const { kinds, types, search, from, to, before, limit, ...equal } = filter;
  const rows = await withPrisma((prisma) =>
    prisma.event.findMany({
      where: {
        ...equal,
        kind: { in: kinds },
        type: { in: types },
        // Prisma passes a pattern's own signs on.
        message: { contains: search?.trim().replace(/[\\%_]/g, '\\$&'), mode: 'insensitive' },
        at: { gte: from, lte: to },
        revision: { gt: 0, lt: before },
      },
      omit: { value: true, deleted: true, format: true },
      orderBy: { revision: 'desc' },
      take: limit,
    }),
  );
  return rows.map((row) => plain(row));
}

const COMPACTION_BATCH = 10_000;

/**
 * Deletes the oldest events, beyond the last `keep` or from before `before`, a batch at a call. What remains
 * has no gap and ends in the head, which `eventsAfter` relies on.
 */
export async function compactEvents(sql: Sql, keep: number, before: string): Promise<void> {
  await sql.query(
    `WITH bounds AS (
       SELECT (SELECT revision FROM head) AS head, min(revision) + ${COMPACTION_BATCH} AS batch FROM events)
     DELETE FROM events WHERE revision <= (
       SELECT least(head - 1, batch, greatest(head - $1, coalesce(
         (SELECT revision - 1 FROM events WHERE revision <= batch AND at >= $2 ORDER BY revision LIMIT 1),
         batch)))
       FROM bounds)`,
    [keep, before],
  );
}

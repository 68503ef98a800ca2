import type { LogGap } from '../../contract/indexes/protection.ts';
import type { Follow, TouchedPlace } from '../../engines/follow.ts';
import type { Log } from '../../runtime/log.ts';
import type { Sql } from '../../store/database.ts';
import { scheduleRepair } from '../../store/index-work/verifies.ts';
import { moveFollower, queueAhead, readFollower } from '../../store/index-work/followers.ts';
import type { FollowedIndex, Follower, Move, Work } from '../../store/index-work/followers.ts';
import { resume, timesToCheck } from './coverage.ts';
import type { Memory } from './coverage.ts';
import { advance, isQuiet, nextRead } from './cursor.ts';
import type { Found } from './cursor.ts';

/** How long a graph waits for an indexer that died with its lease. */
export const LEASE_MS = 6000;
/** The pause between reads, while the graph is written to and while it is not. */
export const REST_MS = { busy: 1500, quiet: 4000 };
/** A graph that is far behind gives its lease up after this long, so that it keeps no other waiting. */
const CATCH_UP_MS = 2000;

const OBSERVED: LogGap = {
  reason: 'observed',
  message: 'The cluster is only observed, so its log is not followed.',
  advice: 'Run without --observe. The index is then repaired by itself.',
  setting: null,
};

export interface FollowContext {
  sql: Sql;
  follow: Follow;
  log: Log;
  signal: AbortSignal;
}

/** The work for what a read found, a page at a time. Indexes that check the same transactions share pages. */
async function* workFor(
  { follow, signal }: FollowContext,
  indexes: FollowedIndex[],
  found: Found,
): AsyncGenerator<Work> {
  // Each index checks the unsettled and the earliest of the settled, so the count identifies them.
  const groups = new Map<number, { times: number[]; members: FollowedIndex[] }>();
  for (const index of indexes) {
    const times = timesToCheck(found, index);
    if (!groups.get(times.length)?.members.push(index))
      groups.set(times.length, { times, members: [index] });
  }
  for (const { times, members } of groups.values()) {
    let place: TouchedPlace | null = times[0] === undefined ? null : { at: times[0], skip: 0 };
    while (place) {
      const { elements, next } = await follow.touched(members, times, place, signal);
      yield members.flatMap(
        ({ id }, one) => elements[one]?.map((each) => [id, each] as const) ?? [],
      );
      place = next;
    }
  }
}

/** Queues every page, the last with the move. Gives the new step, unless another indexer has moved first. */
async function commit(
  { sql }: FollowContext,
  place: Pick<Follower<Memory>, 'graph' | 'step'>,
  pages: AsyncIterable<Work> | Work[],
  move: Move,
): Promise<string | undefined> {
  let last: Work | undefined;
  for await (const page of pages) {
    if (last && !(await queueAhead(sql, place, last, LEASE_MS))) return undefined;
    last = page;
  }
  return moveFollower(sql, place, last ?? [], move);
}

/** Reads what is due of one graph's log, and queues the elements whose documents may be wrong. */
export async function readLog(context: FollowContext, graph: string): Promise<void> {
  const { sql, follow, log, signal } = context;
  const follower = await readFollower<Memory>(sql, graph);
  if (!follower?.indexes.length) return;
  const { now, knownAt, observed } = follower;
  const handOnAt = performance.now() + CATCH_UP_MS;
  const offered = await follow.terms(follower.indexes, now, signal);
  const terms = observed ? { ...offered, readable: false, gap: offered.gap ?? OBSERVED } : offered;
  const { gap, readable, commitMs } = terms;
  const indexes = follower.indexes.filter(({ refusal }) => refusal === null);
  const { memory, repair } = resume(follower.memory, terms, {
    now,
    knownAt,
    setup: JSON.stringify(
      indexes.map((one) => [one.id, one.definition.properties, one.modeSetAt, one.shielded]),
    ),
    refused: follower.indexes.filter((one) => !indexes.includes(one)).map(({ id }) => id),
  });

  let step: string | undefined = follower.step;
  let { cursor } = memory;
  const clock = { now, commitMs };
  let read = readable ? nextRead(cursor, clock) : undefined;
  const move = (dueMs: number): Move => ({
    gap,
    dueMs,
    memory: { ...memory, cursor },
    readTo: readable ? cursor.head : null,
    quiet: !read && isQuiet(cursor),
  });
  if (repair !== undefined) {
    await scheduleRepair(
      sql,
      indexes.map(({ id }) => id),
    );
    log.info({ graph }, `its indexes will be repaired, as ${repair}`);
  }
  // The repair is noted by itself, or a log that cannot be read would ask for it at each try.
  if (repair !== undefined || !read)
    step = await commit(context, { graph, step }, [], move(read ? LEASE_MS : REST_MS.quiet));

  while (read && step !== undefined) {
    const page = await follow.transactions(follower.indexes, read, signal);
    const advanced = advance(cursor, read, page, clock);
    cursor = advanced.cursor;
    read = nextRead(cursor, clock);
    const late = performance.now() > handOnAt;
    const dueMs = read ? (late ? 0 : LEASE_MS) : REST_MS[isQuiet(cursor) ? 'quiet' : 'busy'];
    step = await commit(
      context,
      { graph, step },
      workFor(context, indexes, advanced.found),
      move(dueMs),
    );
    if (late) return;
  }
}

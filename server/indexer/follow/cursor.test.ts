import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { LogPage, Stretch } from '../../engines/follow.ts';
import { advance, forgetSettled, isQuiet, nextRead } from './cursor.ts';
import type { Cursor } from './cursor.ts';

const commitMs = 220_000;

/** Times are in seconds. An entry appears when it is dated, unless it says otherwise. */
interface Commit {
  at: number;
  appears?: number;
  settles?: number;
  settlingAppears?: number;
}

const ms = (seconds: number) => Math.round(seconds * 1000);

function pageOf(commits: Commit[], { from, to }: Stretch, now: number, limit: number): LogPage {
  const visible = commits
    .filter(({ at, appears = at }) => ms(at) >= from && ms(at) < to && ms(appears) <= now)
    .sort((a, b) => a.at - b.at);
  const until = visible.length > limit ? Math.max(from + 1, ms(visible[limit].at)) : to;
  return {
    until,
    transactions: visible
      .filter(({ at }) => ms(at) < until)
      .map(({ at, settles = Infinity, settlingAppears = settles }) => ({
        at: ms(at),
        settledAt: ms(settles) < until && ms(settlingAppears) <= now ? ms(settles) : null,
      })),
  };
}

/** Follows a log at each of `polls`, and gives when and as what each commit was found. */
function follow(
  commits: Commit[],
  { polls = everyTwo(300), limit = Infinity, forgetAt = -1 } = {},
) {
  let cursor: Cursor = { head: 0, spans: [] };
  const finds = commits.map((): [number, string][] => []);
  const cost = { reads: 0, transactions: 0, spans: 0 };
  for (const poll of polls) {
    const clock = { now: ms(poll), commitMs };
    if (poll === forgetAt) cursor = forgetSettled(cursor);
    for (let read, reads = 0; (read = nextRead(cursor, clock)); reads++) {
      if (reads > 5000) throw new Error('The poll does not end.');
      const page = pageOf(commits, read, clock.now, limit);
      const next = advance(cursor, read, page, clock);
      cursor = next.cursor;
      cost.reads++;
      cost.transactions += page.transactions.length;
      cost.spans = Math.max(cost.spans, cursor.spans.length);
      for (const [as, times] of Object.entries(next.found))
        commits.forEach(({ at }, place) => times.includes(ms(at)) && finds[place].push([poll, as]));
    }
  }
  return { finds, cost, cursor };
}

const everyTwo = (until: number) => Array.from({ length: until / 2 }, (_, poll) => 2 * poll + 2);
const healthy = (at: number) => ({ at, settles: at + 0.05 });

test.each<[string, Commit, string]>([
  ['a settled commit is found once', healthy(10.5), '12 settled'],
  ['one that is too new waits for the next read', healthy(11.5), '14 settled'],
  [
    'an unsettled one is found soon, and again when its data can no longer land',
    { at: 10.5 },
    '12 unsettled, 18 unsettled, 46 unsettled, 232 unsettled',
  ],
  [
    'a slow one is found again once it has settled, as its data may have followed the first find',
    { at: 10.5, settles: 13 },
    '12 unsettled, 18 settled',
  ],
  [
    'one that settles much later is found after that',
    { at: 10.5, settles: 100 },
    '12 unsettled, 18 unsettled, 46 unsettled, 232 settled',
  ],
  [
    'a settling that appears late is not taken to have been seen',
    { at: 10.5, settles: 10.6, settlingAppears: 14 },
    '12 unsettled, 18 settled',
  ],
  ['an entry a little late is found in seconds', { ...healthy(10.5), appears: 15 }, '16 settled'],
])('%s', (_, commit, expected) => {
  const [finds] = follow([commit]).finds;
  expect(finds.map((find) => find.join(' ')).join(', ')).toBe(expected);
});

test('an entry that is as late as can be is found among ones that were read', () => {
  const { finds } = follow([healthy(10.2), { ...healthy(10.5), appears: 230 }, healthy(20)]);
  expect(finds[1]).toEqual([[232, 'settled']]);
  expect(finds[2]).toHaveLength(1);
});

test('an unsettled commit does not have its settled neighbours found again', () => {
  expect(follow([healthy(10.2), { at: 10.5 }]).finds[0]).toHaveLength(1);
});

test('after a change of mode, settled commits that are not final are found again', () => {
  const { finds } = follow([healthy(10), healthy(250)], { forgetAt: 280 });
  expect(finds.map(({ length }) => length)).toEqual([1, 2]);
});

describe('the cost', () => {
  test('of an idle log is about one read a poll, and a few spans', () => {
    const polls = Array.from({ length: 500 }, (_, poll) => 4.3 * (poll + 1));
    const { cost, cursor } = follow([], { polls });
    expect(cost.reads).toBe(polls.length);
    expect(cost.spans).toBeLessThan(10);
    expect(isQuiet(cursor)).toBe(true);
  });

  test('of a busy log is a few reads of each entry, and one find', () => {
    const commits = Array.from({ length: 1500 }, (_, place) => healthy(place / 5));
    const { cost, finds, cursor } = follow(commits, { polls: everyTwo(600) });
    expect(cost.transactions / commits.length).toBeLessThan(5);
    expect(finds.every(({ length }) => length === 1)).toBe(true);
    expect(cursor.spans.length).toBeLessThan(10);
    expect(isQuiet(follow(commits).cursor)).toBe(false);
  });

  test('of catching up with a log that is final is little over one read', () => {
    const commits = Array.from({ length: 1000 }, (_, place) => healthy(place / 5));
    const { cost, finds } = follow(commits, { polls: [1000, 1002], limit: 100 });
    expect(cost.transactions / commits.length).toBeLessThan(1.2);
    expect(finds.every((found) => String(found) === '1000,settled')).toBe(true);
  });
});

test('whatever is late and however pages fall, a commit is found after its data has landed', () => {
  const seconds = (most: number) => fc.integer({ min: 0, max: ms(most) }).map((n) => n / 1000);
  const delay = fc.oneof(fc.constant(0), seconds(3), seconds(100));
  const commit = fc
    .tuple(fc.oneof(seconds(3), seconds(60)), delay, fc.option(delay), delay)
    .map(([at, late, took, lateToo]) => ({
      ...{ at, appears: at + late },
      ...(took !== null && {
        settles: at + late + took,
        settlingAppears: at + late + took + lateToo,
      }),
    }));
  const rests = fc.array(fc.oneof(seconds(3), seconds(40)), { minLength: 20, maxLength: 80 });
  const commits = fc.uniqueArray(commit, { maxLength: 40, size: 'max', selector: ({ at }) => at });
  fc.assert(
    fc.property(commits, rests, fc.integer({ min: 1, max: 12 }), (all: Commit[], pauses, limit) => {
      let now = 0;
      const polls = [...pauses, 300].map((pause) => (now += pause));
      follow(all, { polls, limit }).finds.forEach((finds, place) => {
        const { at, settles = at + commitMs / 1000 } = all[place];
        expect(ms(finds.at(-1)?.[0] ?? -1)).toBeGreaterThanOrEqual(ms(settles));
      });
    }),
    { numRuns: 300 },
  );
});

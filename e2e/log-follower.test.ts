// The follower's reads on a real database, over a log that the test plays.
import { randomUUID } from 'node:crypto';
import pino from 'pino';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import type { Follow, LoggedTransaction, LogTerms } from '../server/engines/follow.ts';
import { followLogs } from '../server/indexer/follow/follower.ts';
import { readLog } from '../server/indexer/follow/read-log.ts';
import type { Database } from '../server/store/database.ts';
import { setMode } from '../server/store/index-work/controls.ts';
import { saveDeferral } from '../server/store/index-work/deferrals.ts';
import { defineEngineIndexes } from '../server/store/index-work/engine-indexes.ts';
import { enrolFollowers, leaseFollowers } from '../server/store/index-work/followers.ts';
import { indexStatuses } from '../server/store/index-work/status.ts';
import { openDatabase } from '../server/store/open.ts';
import { startDatabase } from './support/database.ts';
import type { TestDatabase } from './support/database.ts';

const cluster = 'local';
const log = pino({ enabled: false });
const { signal } = new AbortController();
const TERMS: LogTerms = {
  gap: null,
  readable: true,
  commitMs: 220_000,
  keptMs: 6e8,
  servers: { a: 1 },
};
let database: TestDatabase;
let sql: Database;
let graph: string;
let logged: LoggedTransaction[];

/** Each transaction changed two elements, which come in a page each. */
function played(change: Partial<Follow> = {}): Follow {
  return {
    terms: async () => TERMS,
    transactions: async (_, { from, to }) => ({
      until: to,
      transactions: logged.filter(({ at }) => at >= from && at < to),
    }),
    async touched(indexes, times, { at, skip }) {
      const following = times.find((time) => time > at);
      const element = `${logged.findIndex((one) => one.at === at)}${'ab'[skip]}`;
      return {
        elements: indexes.map(() => [element]),
        next: skip ? (following ? { at: following, skip: 0 } : null) : { at, skip: 1 },
      };
    },
    ...change,
  };
}

const contextOf = (follow: Follow) => ({ sql, follow, log, signal });
const read = (change?: Partial<Follow>) => readLog(contextOf(played(change)), graph);
const status = async () => (await indexStatuses(sql, { graph }))[0];
const takeQueued = async () =>
  (await database.query('DELETE FROM index_work RETURNING element'))
    .map((row) => row.element)
    .sort();

beforeAll(async () => {
  database = await startDatabase();
  sql = await openDatabase({ url: database.url, log }, signal);
});

afterAll(async () => {
  await sql?.close();
  await database?.stop();
});

beforeEach(async () => {
  graph = randomUUID();
  await sql.query('DELETE FROM graphs');
  await sql.query('DELETE FROM index_work');
  await sql.query(
    `INSERT INTO graphs (uid, cluster, space, name, origin, phase, spec, generation, "wasReady", unreleased, "createdAt")
     VALUES ($1, $2, 'DEFAULT', 'g', 'adopted', 'published', '{}', 1, true, '[]', now() - interval '1 hour')`,
    [graph, cluster],
  );
  const engine = { graph: 'g', store: 'people', index: 'g_people', backing: 'search' };
  await defineEngineIndexes(sql, { cluster, uid: graph, generation: 1, mode: 'direct' }, [
    { definition: { on: 'vertices', properties: ['name'], engine } },
  ]);
  await enrolFollowers(sql, cluster);
  const at = Date.now() - 60_000;
  logged = [
    { at, settledAt: at + 5 },
    { at: at + 10, settledAt: null },
  ];
});

test('a read queues every page once, and an overtaken indexer changes nothing', async () => {
  await read({
    async transactions(...call) {
      await read();
      expect(await takeQueued()).toEqual(['0a', '0b', '1a', '1b']);
      return played().transactions(...call);
    },
  });
  expect(await takeQueued()).toEqual([]);
  await read();
  expect(await takeQueued()).not.toContain('0a');
});

test('the cursor stays where it was when a read fails between pages', async () => {
  const touched: Follow['touched'] = (indexes, times, place, within) =>
    place.at === logged[1].at
      ? Promise.reject(new Error('The server died.'))
      : played().touched(indexes, times, place, within);
  await expect(read({ touched })).rejects.toThrow('The server died.');
  expect(await takeQueued()).toEqual(['0a']);
  await read();
  expect(await takeQueued()).toEqual(['0a', '0b', '1a', '1b']);
});

test('a deferred index skips settled transactions, and gets them when it becomes direct', async () => {
  const { id } = await status();
  await saveDeferral(
    sql,
    { cluster, uid: graph },
    { whyNotDeferred: null, shielded: ['a'], shieldAddresses: [] },
  );
  await sql.query(
    `UPDATE search_indexes SET mode = 'deferred', "modeSetAt" = now() - interval '1 hour'`,
  );
  await read();
  expect(await takeQueued()).toEqual(['1a', '1b']);
  // There and back between two reads.
  await setMode(sql, id, 'direct');
  await setMode(sql, id, 'deferred');
  await expect.poll(() => read().then(takeQueued), { interval: 500 }).toContain('0a');
});

test('a cursor older than the log asks for one repair, even while the log cannot be read', async () => {
  const short = {
    terms: async () => ({ ...TERMS, keptMs: 600_000 }),
    transactions: () => Promise.reject(new Error('It is away.')),
  };
  await expect(read(short)).rejects.toThrow();
  expect((await status()).verify).toMatchObject({ repair: true, state: 'waiting' });
  await sql.query('DELETE FROM index_verifies');
  await expect(read(short)).rejects.toThrow();
  expect((await status()).verify).toBeNull();
});

test('an observed cluster gets no work, and a repair when it is observed no longer', async () => {
  await sql.query(
    `INSERT INTO clusters (name, engine, settings, "createdAt") VALUES ($1, 'janusgraph', '{"observe":true}', now())`,
    [cluster],
  );
  await read().finally(() => sql.query('DELETE FROM clusters'));
  expect(await status()).toMatchObject({
    backlog: 0,
    verify: null,
    follower: { gap: { reason: 'observed' } },
  });
  await read();
  expect(await status()).toMatchObject({ verify: { repair: true }, follower: { gap: null } });
});

test('one indexer has a read at a time, and none is given for a graph that is gone', async () => {
  const take = () => leaseFollowers(sql, cluster, { limit: 5, leaseMs: 60_000, busy: [] });
  expect((await Promise.all([take(), take(), take()])).flat()).toEqual([graph]);
  await sql.query('DELETE FROM graphs');
  await enrolFollowers(sql, cluster);
  expect(await sql.query('SELECT FROM index_followers')).toEqual([]);
});

test('a log that cannot be read shows its error, and is followed again when it can', async () => {
  const ending = new AbortController();
  const follow = played({ terms: () => Promise.reject(new Error('No server answers.')) });
  const following = followLogs({ ...contextOf(follow), signal: ending.signal }, cluster);
  try {
    await expect
      .poll(status)
      .toMatchObject({ follower: { error: 'No server answers.', lagMs: null } });
    Object.assign(follow, played());
    await expect
      .poll(status)
      .toMatchObject({ backlog: 4, follower: { error: null, lagMs: expect.any(Number) } });
  } finally {
    ending.abort();
    await following;
  }
});

import { pino } from 'pino';
import { afterAll, expect, test } from 'vitest';
import { Leases } from '../server/coordinator/leases.ts';
import type { Sql } from '../server/store/database.ts';
import { openDatabase } from '../server/store/open.ts';
import { startDatabase } from './support/database.ts';

const stored = await startDatabase();
const { signal } = new AbortController();
const database = await openDatabase({ url: stored.url, log: pino({ enabled: false }) }, signal);
afterAll(() => database.close().then(() => stored.stop()));

let statements = 0;
const counted: Sql = { query: (...call) => (statements++, database.query(...call)) };
const holder = (id: string) => ({ cluster: 'local', role: 'replica' as const, id });
const watch = (reconnects: number, connected = true) => ({ connected, position: null, reconnects });

async function leasesOf(...ids: string[]) {
  const leases = new Leases(counted, 600_000);
  await leases.refresh();
  for (const id of ids) await leases.renew(holder(id), watch(0));
  statements = 0;
  return leases;
}

test('routine heartbeats share a statement, in which the last of each holder counts', async () => {
  const leases = await leasesOf('a', 'b');
  const beats = ['a', 'b', 'a'].map((id, n) => leases.renewSoon(holder(id), watch(n + 1), signal));
  await Promise.all(beats);
  expect(statements).toBe(1);
  expect(['a', 'b'].map((id) => leases.of(holder(id))?.reconnects)).toEqual([3, 2]);
});

test('a first heartbeat, news of the watch and a lease that is cut short do not wait', async () => {
  const leases = await leasesOf('changed', 'short');
  await leases.cutShort(holder('short'));
  await leases.refresh();
  statements = 0;
  const beats = [
    leases.renewSoon(holder('new'), watch(0), signal),
    leases.renewSoon(holder('changed'), watch(0, false), signal),
    leases.renewSoon(holder('short'), watch(0), signal),
  ];
  expect(statements).toBe(3);
  await Promise.all(beats);
});

test('a reading shows that a lease was cut short, also when it was renewed during that reading', async () => {
  const late: Sql = {
    async query(text, values) {
      if (text.includes('AS head')) {
        await leases.renew(holder('late'), watch(0));
        await leases.cutShort(holder('late'));
      }
      return database.query(text, values);
    },
  };
  const leases = new Leases(late, 600_000);
  await leases.refresh();
  expect(Date.parse(leases.of(holder('late'))!.expiresAt) - leases.now()).toBeLessThan(60_000);
});

test('the heartbeat of an agent that dies while it waits does not lengthen its lease again', async () => {
  const leases = await leasesOf('dead');
  const caller = new AbortController();
  const beat = leases.renewSoon(holder('dead'), watch(1), caller.signal);
  caller.abort();
  await Promise.all([leases.cutShort(holder('dead')), beat]);
  await leases.refresh();
  const { expiresAt, reconnects } = leases.of(holder('dead'))!;
  expect([Date.parse(expiresAt) - leases.now() < 60_000, reconnects]).toEqual([true, 0]);
});

test('only a position in this history is acknowledged', async () => {
  const leases = await leasesOf();
  const id = crypto.randomUUID();
  await database.query(
    `INSERT INTO events SELECT (json_populate_record(e, $1)).* FROM events e WHERE revision = 0`,
    [JSON.stringify({ revision: 7, id })],
  );
  await leases.renew(holder('ours'), { ...watch(0), position: { revision: 7, id } });
  const elsewhere = { revision: 7, id: crypto.randomUUID() };
  await leases.renew(holder('other'), { ...watch(0), position: elsewhere });
  expect(['ours', 'other'].map((one) => leases.of(holder(one))?.revision)).toEqual([7, 0]);
});

import { randomUUID } from 'node:crypto';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { repairAfterShields } from '../../server/indexer/engine/upkeep.ts';
import { createLog } from '../../server/runtime/log.ts';
import { openDatabase } from '../../server/store/open.ts';
import { never, pass, startHttpProxy } from '../support/http-proxy.ts';
import { openSearch, openSearchUrl } from '../support/janusgraph.ts';
import { scrape } from '../support/metrics.ts';
import { Part, runCli } from '../support/part.ts';
import { startPostgres } from '../support/postgres.ts';
import { startProxy } from '../support/proxy.ts';
import { until } from '../support/until.ts';

const [deferred, direct] = ['deferred', 'direct'].map((mode) => ({
  mode,
  id: randomUUID(),
  name: `shield_${mode}_${randomUUID()}`,
}));
const authorization = `Basic ${btoa('janusgraph:a secret')}`;
const shields: Part[] = [];
let postgres, toDatabase, toSearch, shield: Part;

async function startShield() {
  const part = new Part(['shield', '--port', 0, '--metrics-port', 0], {
    DATABASE_URL: toDatabase.url,
    GRAPHWARDEN_OPENSEARCH_URL: toSearch.url,
    GRAPHWARDEN_SHIELD_PASSWORD: 'a secret',
  });
  shields.push(part);
  return part.start();
}

async function call(path, body?, { via = shield, headers = { authorization } as object } = {}) {
  const response = await fetch(via.url + path, {
    method: body === undefined ? 'GET' : 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body,
  });
  return { status: response.status, body: (await response.json()) as any };
}

const write = (items: [{ name: string }, string][], options?) =>
  call(
    '/_bulk',
    items
      .map(([{ name }, id]) => `${JSON.stringify({ index: { _index: name, _id: id } })}\n{"n":1}\n`)
      .join(''),
    options,
  );
const queued = async () =>
  (await postgres.query('SELECT element FROM index_work ORDER BY 1')).map((row) => row.element);
const has = async ({ name }, id) => (await openSearch('GET', `/${name}/_doc/${id}`)).status === 200;
const repairs = async () =>
  (await postgres.query('SELECT index FROM index_verifies WHERE repair')).map((row) => row.index);
const untilDatabase = (up: number, part = shield) =>
  expect.poll(async () => (await scrape(part)).graphwarden_shield_database_up).toBe(up);

beforeAll(async () => {
  postgres = await startPostgres();
  const options = { url: postgres.url, log: createLog('test') };
  await (await openDatabase(options, new AbortController().signal)).close();
  for (const { id, name, mode } of [deferred, direct]) {
    await postgres.query(
      `INSERT INTO search_indexes (id, cluster, graph, name, definition, backend, mode, phase)
       VALUES ($1, 'local', $1, $2, $3, 'engine', $4, 'ready')`,
      [id, name, { engine: { index: name } }, mode],
    );
  }
  [toDatabase, toSearch] = [await startProxy(postgres.url), await startHttpProxy(openSearchUrl)];
  shield = await startShield();
});

afterEach(async () => {
  toSearch.rule = pass;
  toDatabase.heal();
  toDatabase.cut();
  await until(
    'the shield queues again',
    async () => (await write([[deferred, 'x']])).status === 200,
  );
  await Promise.all(shields.splice(1).map((part) => part.stop()));
  await shield.stop();
  await postgres.query('TRUNCATE index_work, index_verifies, shields');
  await shield.start();
});

afterAll(async () => {
  await Promise.all(shields.map((part) => part.kill()));
  await Promise.all([toDatabase, toSearch, postgres].map((each) => each?.stop()));
  await openSearch('DELETE', `/${direct.name},${deferred.name}?ignore_unavailable=true`);
});

it('queues the items of a deferred index and passes the others on, in one answer', async () => {
  const id = `it's "$x"; --`;
  const { body } = await write([
    [direct, 'a'],
    [deferred, id],
    [deferred, id],
    [direct, 'b'],
  ]);
  expect(body.errors).toBe(false);
  expect(body.items.map(({ index }) => `${index._id} ${index.result}`)).toEqual([
    'a created',
    `${id} queued`,
    `${id} queued`,
    'b created',
  ]);
  expect(await queued()).toEqual([id]);
  expect((await openSearch('GET', `/${deferred.name}`)).status).toBe(404);
});

it('answers while the search engine hangs, from several shields at once', async () => {
  toSearch.rule = never;
  const both = [shield, await startShield()];
  const ids = Array.from({ length: 40 }, (_, n) => `e${String(n).padStart(2, '0')}`);
  const answers = await Promise.all(
    ids.map((id, n) =>
      write(
        [id, ids[(n + 7) % 40], ids[(n + 30) % 40]].map((each) => [deferred, each]),
        { via: both[n % 2] },
      ),
    ),
  );
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200]));
  expect(await queued()).toEqual(ids);
});

it.each(['refuse', 'silence'])(
  'fails a deferred write when the database does not answer (%s), passes all else, and has it repaired',
  async (fault) => {
    toDatabase[fault]();
    expect(await write([[deferred, 'lost']])).toMatchObject({
      status: 503,
      body: { error: { reason: expect.stringContaining('could not be queued') } },
    });
    await untilDatabase(0);
    expect((await write([[direct, fault]])).body.errors).toBe(false);
    expect(await has(direct, fault)).toBe(true);
    expect((await call(`/${direct.name}/_search`, '{}')).body.hits).toBeDefined();
    expect(await queued()).toEqual([]);

    toDatabase.heal();
    await expect.poll(repairs).toEqual([deferred.id]);
  },
);

it('starts with no database, passes writes on, and has a deferred index repaired afterwards', async () => {
  toDatabase.refuse();
  const cold = await startShield();
  expect((await write([[deferred, 'cold']], { via: cold })).body.errors).toBe(false);
  expect(await has(deferred, 'cold')).toBe(true);
  toDatabase.heal();
  await expect.poll(repairs).toEqual([deferred.id]);
});

it('has the deferred indexes repaired by an indexer after a shield was killed, and not after one was stopped', async () => {
  const upkeep = { sql: postgres, cluster: 'local' };
  const ids = () => postgres.query('SELECT id FROM shields');
  await (await startShield()).stop();
  expect(await ids()).toHaveLength(1);
  expect(await repairs()).toEqual([]);

  const [{ id }] = await ids();
  await (await startShield()).kill();
  // At each look, as the killed shield's last renewal may still be on its way.
  const expire = () =>
    postgres
      .query(`UPDATE shields SET "expiresAt" = least("expiresAt", now()) WHERE id <> $1`, [id])
      .then(() => repairAfterShields(upkeep));
  await expect.poll(() => expire().then(repairs)).toEqual([deferred.id]);
  await expect.poll(() => expire().then(ids)).toEqual([{ id }]);
});

it('never queues for an index that has just become direct', async () => {
  await postgres.query(`UPDATE search_indexes SET mode = 'direct'`);
  await write([[deferred, 'switched']]);
  await postgres.query(`UPDATE search_indexes SET mode = 'deferred' WHERE id = $1`, [deferred.id]);
  expect(await has(deferred, 'switched')).toBe(true);
  expect(await queued()).toEqual([]);
});

it("wants its password, passes the caller's credentials on, and logs neither", async () => {
  const wrong = { authorization: `Basic ${btoa('janusgraph:a guess')}` };
  for (const headers of [{}, wrong])
    expect((await write([[deferred, 'x']], { headers })).status).toBe(401);
  expect(await queued()).toEqual([]);

  toSearch.rule = ({ headers }) => ({ status: 418, body: JSON.stringify(headers) });
  expect(await call('/')).toMatchObject({ status: 418, body: { authorization } });
  expect(shield.output).not.toMatch(/a secret|a guess|Basic/);
});

it('leaves a malformed body for the search engine to refuse', async () => {
  const { status } = await call('/_bulk', `{"index":{"_index":"${deferred.name}","_id":"x"}}\n{}`);
  expect(status).toBe(400);
  expect(await queued()).toEqual([]);
});

it('refuses to listen beyond loopback without a password', async () => {
  const env = { DATABASE_URL: postgres.url, GRAPHWARDEN_OPENSEARCH_URL: openSearchUrl };
  const { code, stderr } = await runCli(['shield', '--host', '0.0.0.0'], env);
  expect(code).not.toBe(0);
  expect(stderr).toContain('GRAPHWARDEN_SHIELD_PASSWORD');
});

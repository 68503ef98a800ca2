/** Our writes against real OpenSearch, with the engine's own write put between our two reads. */
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { swapDocuments } from '../../server/indexer/engine/swap.ts';
import { engineDocument } from '../../server/search/engine-document.ts';
import { EngineIndexes } from '../../server/search/opensearch/engine-indexes.ts';
import { openSearch, openSearchUrl } from '../support/janusgraph.ts';

const uid = randomUUID();
const name = `races_${uid}`;
const signal = new AbortController().signal;
const indexes = new EngineIndexes({ urls: [openSearchUrl], timeoutMs: 30_000 });

beforeAll(async () => {
  await openSearch('PUT', `/${name}`);
  await indexes.attach(uid, (await indexes.describe(name, signal))[0], signal);
});
afterAll(async () => {
  await openSearch('DELETE', `/${name}`);
  await indexes.close();
});

type Value = number | null;

/** The index has `held`, and the graph `first`. Just after we have read both, the engine does `meanwhile`. */
async function race(held: Value, first: Value, meanwhile?: { commits: Value } | (() => unknown)) {
  const id = randomUUID();
  const path = `/${name}/_doc/${id}`;
  const write = (n: Value) =>
    n === null ? openSearch('DELETE', path) : openSearch('PUT', path, { n });
  if (held !== null) await write(held);
  let graph = first;
  const [outcome] = await swapDocuments(
    {
      held: (ids) => indexes.get(name, ids, signal),
      async wanted() {
        const [read, step] = [graph, meanwhile];
        meanwhile = undefined;
        await (typeof step === 'object' ? write((graph = step.commits)) : step?.());
        return [read === null ? null : engineDocument(`{"n":${read}}`, [])];
      },
      swap: (swaps) => indexes.swap(name, uid, swaps, signal),
      attach: async () => false,
    },
    [id],
    performance.now() + 60_000,
    signal,
  );
  const { body } = await openSearch('GET', path);
  return { outcome, value: body._source?.n ?? null, version: body._version };
}

test.each<[string, Value, Value, Value]>([
  ['an update over an update', 1, 2, 3],
  ['an update over a deletion', 1, 2, null],
  ['a create over a create', null, 1, 2],
  ['a deletion over an update', 1, null, 2],
])('we never put %s that the engine made later', async (_, held, first, commits) => {
  expect(await race(held, first, { commits })).toMatchObject({
    outcome: { result: 'done' },
    value: commits,
  });
});

test('a create that no sequence number can guard asks to be checked again', async () => {
  expect((await race(null, 1, { commits: null })).outcome).toEqual({
    result: 'done',
    recheck: true,
  });
});

test('a document that is right is not written', async () => {
  expect(await race(1, 1)).toEqual({ outcome: { result: 'done' }, value: 1, version: 1 });
});

test.each<[string, Value, Value]>([
  ['create', null, 1],
  ['deletion', 1, null],
])('a late %s does not bring a deleted index back', async (_, held, first) => {
  await openSearch('PUT', `/${name}`);
  await indexes.attach(uid, (await indexes.describe(name, signal))[0], signal);
  const { outcome } = await race(held, first, () => openSearch('DELETE', `/${name}`));
  expect(outcome).toEqual({ result: 'missing' });
  expect((await openSearch('GET', `/*${uid}*`)).body).toEqual({});
});

test('a scan gives every id once, also across a long run of sequence numbers that no document has', async () => {
  const sparse = `/${name}_sparse`;
  onTestFinished(async () => void (await openSearch('DELETE', sparse)));
  const ids = ['a', 'b', 'c', ...Array(50).fill('d'), 'e'];
  for (const [n, id] of ids.entries()) await openSearch('PUT', `${sparse}/_doc/${id}`, { n });
  const found: string[] = [];
  let after: string | undefined;
  do {
    const page = await indexes.scan(sparse.slice(1), { limit: 2, after }, signal);
    found.push(...page.ids);
    after = page.next;
  } while (after);
  expect(found).toEqual([...new Set(ids)]);
});

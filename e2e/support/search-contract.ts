import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { BadQueryError, IndexMissingError } from '../../server/search/backend.ts';
import type { Document, Filter, IndexShape, Page } from '../../server/search/backend.ts';
import type { Query, SearchBackend } from '../../server/search/backend.ts';

const [TITLE, BODY, TAG, COUNT, PRICE, OPEN] = [0, 1, 2, 3, 4, 5];
export const signal = new AbortController().signal;

export const newShape = (): IndexShape => ({
  uid: randomUUID(),
  fields: [
    { name: '_id', type: 'text' },
    { name: `a.b "'; --`, type: 'text' },
    { name: '__proto__', type: 'keyword' },
    { name: 'id', type: 'long' },
    { name: '*', type: 'double' },
    { name: 'f0', type: 'boolean' },
  ],
});

const documentOf = (values: Record<number, Document[number]>): Document =>
  [TITLE, BODY, TAG, COUNT, PRICE, OPEN].map((field) => values[field] ?? []);
export const titled = (title: string) => documentOf({ [TITLE]: [title] });

export async function allPages(page: (after?: string) => Promise<Page>) {
  const ids: string[] = [];
  let after: string | undefined;
  do {
    const found = await page(after);
    ids.push(...found.ids);
    after = found.next;
  } while (after);
  return ids;
}

/** What every backend must do, and the answers that all must give. */
export function testSearchContract(open: () => SearchBackend) {
  let backend: SearchBackend;
  let index: IndexShape;
  beforeEach(async () => {
    backend = open();
    await backend.create((index = newShape()), signal);
  });
  afterEach(async () => {
    await backend.drop(index.uid, signal);
    await backend.close();
  });

  async function write(version: number, documents: Record<string, Document | null>) {
    const changes = Object.entries(documents).map(([id, document]) => ({ id, version, document }));
    return (await backend.write(index, changes, signal)).map(({ result }) => result);
  }
  async function fill(documents: Record<string, Document>) {
    expect(new Set(await write(1, documents))).toEqual(new Set(['done']));
    await backend.refresh(index.uid, signal);
  }
  const get = (...ids: string[]) => backend.get(index, ids, signal);
  const find = (query: Partial<Query>) =>
    allPages((after) => backend.search(index, { filters: [], limit: 3, ...query, after }, signal));
  const words = async (words: string, fields?: number[]) =>
    (await find({ text: { words, fields } })).sort();
  const where = (...filters: Filter[]) => find({ filters });
  const scan = () => allPages((after) => backend.scan(index.uid, { limit: 2, after }, signal));

  test('a slow write neither overwrites a newer document nor brings back a deleted one', async () => {
    const now = Date.now() * 1000;
    await write(now - 9, { gone: titled('first'), kept: documentOf({ [COUNT]: [1] }) });
    const newer = { kept: titled('new'), gone: null, absent: null };
    expect(await write(now, newer)).toEqual(['done', 'done', 'done']);
    const older = { kept: null, gone: titled('old'), absent: titled('old') };
    expect(await write(now - 1, older)).toEqual(['done', 'done', 'done']);
    await write(now, { kept: titled('same version') });
    expect(await get('gone', 'kept', 'absent')).toEqual([null, titled('new'), null]);

    await write(now + 1, { gone: titled('back') });
    await backend.create(index, signal);
    await backend.refresh(index.uid, signal);
    expect(await scan()).toEqual(['gone', 'kept']);
    expect(await where({ field: COUNT, equals: 1 })).toEqual([]);
  });

  test('no write or deletion brings back a dropped index, and a new one starts empty', async () => {
    await fill({ a: titled('x') });
    await backend.drop(index.uid, signal);
    expect(await write(2, { a: null })).toEqual(['missing']);
    expect(await write(2, { a: titled('late'), b: null })).toEqual(['missing', 'missing']);
    for (const read of [scan, () => get('a'), () => words('x')])
      await expect(read()).rejects.toThrow(IndexMissingError);
    await backend.drop(index.uid, signal);

    await backend.create(index, signal);
    expect(await get('a')).toEqual([null]);
  });

  test('long and odd ids and every value come back as they went in', async () => {
    const odd = [`'"\\\n\t{}`, '../_search?x#', ' ', 'NULL', '_all', '😀', '\uffff'];
    const long = ['é'.repeat(256), 'é'.repeat(257), 'é'.repeat(258), `sha256:${'0'.repeat(64)}`];
    const ids = [...odd, ...long];
    const document = documentOf({
      [TITLE]: [`it's "so"\\\n`, '', '12345678901234567890'],
      [BODY]: ['x'.repeat(100_000)],
      [TAG]: ['NULL'],
      [COUNT]: [2n ** 63n - 1n, -(2n ** 63n), 2n ** 53n + 1n, 0],
      [PRICE]: [0.1, -1e300, 5e-324, 1e21],
      [OPEN]: [false],
    });
    await fill(Object.fromEntries(ids.map((id) => [id, document])));
    expect(await get(...ids)).toEqual(ids.map(() => document));
    const inByteOrder = ids.toSorted((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
    expect(await scan()).toEqual(inByteOrder);
    expect(await where({ field: COUNT, equals: 2n ** 53n + 1n })).toEqual(inByteOrder);
    expect(await where({ field: COUNT, equals: 2n ** 53n })).toEqual([]);
    expect(await words('x'.repeat(200))).toHaveLength(ids.length);

    await write(2, Object.fromEntries(ids.map((id) => [id, null])));
    await backend.refresh(index.uid, signal);
    expect(await scan()).toEqual([]);
  });

  test('text is found by all of its words, in any case and script, and is never syntax', async () => {
    await fill({
      fox: documentOf({ [TITLE]: ['The quick-brown Fox'], [BODY]: ['jumps', "o'clock 3.14"] }),
      dog: documentOf({ [TITLE]: ['lazy dog'], [BODY]: ['not a fox'], [TAG]: ['quick'] }),
      far: titled('ΟΔΟΣ İzmir Ärger 東京都abc हिन्दी。left😀𐐀𐐁\u00a0right𠀋'),
    });
    expect(await words('FOX')).toEqual(['dog', 'fox']);
    expect(await words('fox', [TITLE])).toEqual(['fox']);
    for (const text of ['jumps brown', 'quick', 'clock 14', `fox:* & !"quick' | (\\`])
      expect(await words(text), text).toEqual(['fox']);
    for (const text of [
      'οδοσ',
      'ΟΔΟΣ',
      'izmir',
      'ärger',
      '東京',
      'abc',
      'हिन्दी',
      'left 𐐨𐐩 right',
      '𠀋',
    ])
      expect(await words(text), text).toEqual(['far']);
    for (const text of ['fo*', 'fox OR cat', '*', '', '\0', 'arger'])
      expect(await words(text), text).toEqual([]);
    expect(await words('quick', [TAG])).toEqual([]);
  });

  test('a word is found however its accents and its last sigma were typed', async () => {
    await fill({ apart: titled('Cafe\u0301 ΟΔΟΣ'), joined: titled('Caf\u00e9 οδος') });
    for (const text of ['Caf\u00e9', 'cafe\u0301', 'οδος', 'ΟΔΟΣ'])
      expect(await words(text), text).toEqual(['apart', 'joined']);
  });

  test('the best matches come first, and pages hold each match once', async () => {
    const ties = Array.from({ length: 7 }, (_, n) => `tie${n}`);
    await fill({
      ...Object.fromEntries(ties.map((id) => [id, titled('tea and cake')])),
      worst: titled('a long story in which tea is named but once'),
      zenith: titled('tea tea tea'),
    });
    expect(await find({ text: { words: 'tea' } })).toEqual(['zenith', ...ties, 'worst']);
    expect(await backend.search(index, { filters: [], limit: 9 }, signal)).toEqual({
      ids: [...ties, 'worst', 'zenith'],
    });
  });

  test('an exact value is the whole value, and filters and text must all hold', async () => {
    const long = 'many words '.repeat(700);
    await fill({
      a: documentOf({ [TITLE]: ['New York'], [TAG]: [`it's\\`, ''], [OPEN]: [true] }),
      b: documentOf({ [TITLE]: ['new york', long], [OPEN]: [false], [PRICE]: [0.1] }),
    });
    const equal = (field: number, equals: string | number | boolean) => where({ field, equals });
    expect(await equal(TITLE, 'New York')).toEqual(['a']);
    expect(await equal(TITLE, 'york')).toEqual([]);
    expect(await equal(TITLE, long)).toEqual(['b']);
    expect(await equal(TAG, `it's\\`)).toEqual(['a']);
    expect(await equal(TAG, '')).toEqual(['a']);
    expect(await equal(TAG, '\0')).toEqual([]);
    expect(await equal(PRICE, 0.1)).toEqual(['b']);
    const filters = [{ field: OPEN, equals: false }];
    expect(await find({ text: { words: 'york' }, filters })).toEqual(['b']);
    expect(await where(...filters, { field: TITLE, equals: 'New York' })).toEqual([]);
  });

  const LONGS = [-(2n ** 63n), -257, -1, 0, 15, 16, 2n ** 53n, 2n ** 53n + 1n, 2n ** 63n - 1n];
  const DOUBLES = [-Number.MAX_VALUE, -2.5, -5e-324, 0, 0.1, 0.1 + 0.2, 0.3, 1, Number.MAX_VALUE];
  test.for([
    ['longs', COUNT, LONGS],
    ['doubles', PRICE, DOUBLES],
  ] as const)('a range of %s holds when one value is within it', async ([, field, values]) => {
    const lists = [...values.map((value) => [value]), [values[0], values.at(-1)!], []];
    const id = (place: number) => String(place).padStart(2, '0');
    await fill(Object.fromEntries(lists.map((list, n) => [id(n), documentOf({ [field]: list })])));
    const bound = fc.constantFrom<number | bigint>(...values);
    const ranges = fc.record(
      { gt: bound, gte: bound, lt: bound, lte: bound },
      { requiredKeys: [] },
    );
    await fc.assert(
      fc.asyncProperty(ranges, async (range) => {
        const { gt = -Infinity, gte = -Infinity, lt = Infinity, lte = Infinity } = range;
        const within = (value: number | bigint) =>
          value > gt && value >= gte && value < lt && value <= lte;
        expect(await find({ filters: [{ field, range }], limit: 20 })).toEqual(
          lists.flatMap((list, n) => (list.some(within) ? [id(n)] : [])),
        );
      }),
    );
  });

  test('a search that cannot be answered is refused', async () => {
    const search = (query: Partial<Query>) =>
      backend.search(index, { filters: [], limit: 1, ...query }, signal);
    for (const query of [
      { after: 'nonsense' },
      { after: Buffer.from('["a"]').toString('base64url'), text: { words: 'a' } },
      { text: { words: Array.from({ length: 33 }, (_, n) => n).join(' ') } },
      { filters: [{ field: TITLE, range: { gt: 1 } }] },
      { filters: [{ field: TITLE, equals: 'x'.repeat(8192) }] },
    ])
      await expect(search(query)).rejects.toThrow(BadQueryError);
  });

  test('an item that can never be taken is dead by itself', async () => {
    const tooLong = Array.from({ length: 1000 }, () => randomUUID()).join('');
    const batch = { a: titled('x'), [tooLong]: titled('x'), b: titled('x'), c: null };
    expect(await write(1, batch)).toEqual(['done', 'dead', 'done', 'done']);
    expect(await get('a', 'b')).toEqual([titled('x'), titled('x')]);
  });

  test('a write that is called off is to be tried again', async () => {
    const change = { id: 'a', version: 1, document: titled('x') };
    expect(await backend.write(index, [change], AbortSignal.abort())).toMatchObject([
      { result: 'retry' },
    ]);
  });
}

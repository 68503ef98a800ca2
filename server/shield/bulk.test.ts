import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bulkAnswer, bulkRoute, readBulk } from './bulk.ts';

const seeded = { seed: Number(process.env.SEED ?? 1), numRuns: 500 };
const read = (text, index?) => readBulk(Buffer.from(text), index);

const item = fc.record({
  action: fc.constantFrom('index', 'create', 'update', 'delete'),
  index: fc.string(),
  id: fc.string({ unit: 'grapheme', minLength: 1, maxLength: 12 }),
  // A source that looks like an action must not be taken for one.
  source: fc.oneof(fc.jsonValue(), fc.constant({ delete: { _index: 'a', _id: 'b' } })),
});
const linesOf = ({ action, index, id, source }) =>
  [{ [action]: { _index: index, _id: id } }, ...(action === 'delete' ? [] : [source])]
    .map((line) => `${JSON.stringify(line)}\n`)
    .join('');

it('reads each item with its identity and its own bytes', () => {
  fc.assert(
    fc.property(fc.array(item), (sent) => {
      const items = read(sent.map(linesOf).join(''))!;
      expect(items.map(({ target }) => target)).toEqual(
        sent.map(({ index, id }) => ({ index, id })),
      );
      expect(items.map(({ bytes }) => bytes.toString())).toEqual(sent.map(linesOf));
    }),
    seeded,
  );
});

it('takes a body that was cut inside an item for malformed', () => {
  fc.assert(
    fc.property(fc.array(item), item, fc.nat(), (before, last, cut) => {
      const tail = Buffer.from(linesOf(last));
      const body = [before.map(linesOf).join(''), tail.subarray(0, 1 + (cut % (tail.length - 1)))];
      expect(readBulk(Buffer.concat(body.map((part) => Buffer.from(part))))).toBeUndefined();
    }),
    seeded,
  );
});

it('never throws, and keeps no more than it was sent', () => {
  const line = fc.oneof(fc.json(), fc.string({ unit: 'binary' }), item.map(linesOf));
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const body = Buffer.from(`${lines.join('\n')}\n`);
      const kept = Buffer.concat((readBulk(body) ?? []).map(({ bytes }) => bytes));
      expect(kept.length).toBeLessThanOrEqual(body.length);
    }),
    seeded,
  );
});

it.each([
  ['no id', { _index: 'a' }],
  ['no index', { _id: 'x' }],
  ['a NUL in its id', { _index: 'a', _id: 'x\0' }],
  ['half a character in its id', { _index: 'a', _id: '\ud800' }],
  ['an id that is too long', { _index: 'a', _id: 'x'.repeat(513) }],
  ['a routing', { _index: 'a', _id: 'x', routing: 'r' }],
])('gives no identity to an item with %s', (_, about) => {
  expect(read(`${JSON.stringify({ delete: about })}\n`)).toMatchObject([{ target: undefined }]);
});

it.each([
  ['POST', '/_bulk', {}],
  ['PUT', '/people/_bulk?refresh=wait_for', { index: 'people' }],
  ['POST', '/_bulk?pipeline=p', undefined],
  ['GET', '/_bulk', undefined],
  ['POST', '/people/_doc/_bulk', undefined],
  ['POST', '/people/_search?q=/_bulk', undefined],
])('reads %s %s as the route %j', (method, target, route) => {
  expect(bulkRoute(method, target)).toEqual(route);
});

it("puts the search engine's answers back in their places, and refuses too few", () => {
  const items = read(['a', 'b', 'c'].map((_id) => `{"delete":{"_id":"${_id}"}}\n`).join(''), 'i')!;
  const isQueued = ({ target }) => target.id === 'b';
  const passed = { took: 7, errors: true, items: ['first', 'last'] };
  expect(JSON.parse(bulkAnswer(items, isQueued, passed)!)).toEqual({
    ...passed,
    items: ['first', { delete: { _index: 'i', _id: 'b', result: 'queued', status: 202 } }, 'last'],
  });
  expect(bulkAnswer(items, isQueued, { items: ['first'] })).toBeUndefined();
});

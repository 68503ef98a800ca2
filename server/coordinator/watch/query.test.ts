import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Watch } from '../../client/watch.ts';
import { kind } from '../../contract/event.ts';
import { isProblem } from '../../contract/api/problem.ts';
import { authorizeWatch } from '../access/policy.ts';
import { readWatchQuery } from './query.ts';

const seeded = { seed: Number(process.env.SEED ?? 1), numRuns: 1000 };
const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined });

/** The query, or undefined when it is refused as the caller's mistake. */
function attempt<T>(read: () => T) {
  try {
    return read();
  } catch (error) {
    if (!isProblem(error, 'bad-input', 'forbidden')) throw error;
    return undefined;
  }
}

test('the coordinator reads what a client asks for, with one spelling for each set of kinds', () => {
  const options = fc.record({
    cluster: maybe(fc.stringMatching(/^[a-z][a-z0-9_-]{0,47}$/)),
    replica: maybe(fc.stringMatching(/^[A-Za-z0-9][\w.:-]{0,99}$/)),
    kinds: maybe(fc.array(fc.constantFrom(...kind.options), { minLength: 1 })),
    snapshot: fc.boolean(),
    from: maybe(fc.record({ revision: fc.nat(), id: fc.uuid() })),
    onVitals: maybe(fc.constant(() => {})),
    onIndexes: maybe(fc.constant(() => {})),
    onDigest: maybe(fc.constant(() => {})),
  });
  fc.assert(
    fc.property(options, (asked) => {
      let target = '';
      const connect = (url: string) => ((target = url), { addEventListener() {}, close() {} });
      const stop = new AbortController();
      new Watch({ ...asked, urls: ['http://one'], connect }, stop.signal);
      stop.abort();
      expect(readWatchQuery(target)).toEqual({
        cluster: asked.cluster,
        replica: asked.replica,
        kinds: asked.kinds && kind.options.filter((one) => asked.kinds!.includes(one)).sort(),
        snapshot: asked.snapshot,
        after: asked.from?.revision,
        afterId: asked.from?.id,
        vitals: !!asked.onVitals,
        indexes: !!asked.onIndexes,
        digest: !!asked.onDigest,
      });
    }),
    seeded,
  );
});

const GOOD = ['cluster=own', 'kinds=graph', 'vitals=true', 'replica=r', 'after=1', '%63luster=own'];
const ODD = [
  ...['cluster=other', 'cluster=', 'cluster=own?x', 'kinds=', 'kinds=graph,alert', 'kinds=graph?'],
  ...['indexes=true', 'indexes=1', 'after=-1', 'after=1e3', '__proto__=x', '?', '%', '', '#'],
];
const searches = fc
  .array(fc.oneof(fc.constantFrom(...GOOD), fc.constantFrom(...GOOD, ...ODD), fc.string()), {
    maxLength: 4,
  })
  .chain((more) => fc.shuffledSubarray([...GOOD.slice(0, 2), ...more], { minLength: 1 }))
  .map((pairs) => `?${pairs.join('&')}`);

test('a query is refused, or every parameter of it counts', () => {
  let taken = 0;
  fc.assert(
    fc.property(searches, (search) => {
      const query: any = attempt(() => readWatchQuery(`/watch${search}`));
      if (!query) return;
      taken++;
      for (const [field, value] of new URLSearchParams(search))
        expect(String(query[field])).toBe(value.split(',').sort().join());
    }),
    seeded,
  );
  expect(taken).toBeGreaterThan(100);
});

test("no query gives an agent's token another cluster, alerts or indexes", () => {
  const caller: any = { grant: { role: 'agent', cluster: 'own' } };
  let taken = 0;
  fc.assert(
    fc.property(searches, (search) => {
      const query = attempt(() => readWatchQuery(`/watch${search}`));
      if (!query || !attempt(() => (authorizeWatch(caller, query), true))) return;
      taken++;
      expect(query).toMatchObject({ cluster: 'own', kinds: ['graph'], indexes: false });
    }),
    seeded,
  );
  expect(taken).toBeGreaterThan(30);
});

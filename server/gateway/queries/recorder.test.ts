import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addTally, countIn, emptyTally, figuresOf } from '../../contract/queries/tally.ts';
import { bounds } from '../bounds.ts';
import { digestOf } from './digest.ts';
import { Recorder } from './recorder.ts';

test('quantiles of tallies that were added up are within a tenth of the true ones', () => {
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: 1, max: 600_000 }), { minLength: 1, maxLength: 300 }),
      (times) => {
        const parts = [emptyTally(), emptyTally()];
        times.forEach((ms, place) => countIn(parts[place % 2], ms, 1, false));
        const { count, p50Ms, p99Ms } = figuresOf(addTally(parts[0], parts[1]));
        const exact = (share: number) =>
          times.toSorted((a, b) => a - b)[Math.ceil(share * times.length) - 1];
        expect(count).toBe(times.length);
        expect(Math.abs(p50Ms / exact(0.5) - 1)).toBeLessThan(0.1);
        expect(Math.abs(p99Ms / exact(0.99) - 1)).toBeLessThan(0.1);
      },
    ),
    { seed: 16 },
  );
});

test('a flood of shapes folds into "other", and hides neither a known digest nor a new slow one', () => {
  const recorder = new Recorder();
  const end = (shape: string, now: number, ms = 1) =>
    recorder.record(
      {
        ...digestOf(shape),
        graph: 'DEFAULT/g',
        began: now - ms,
        replica: 'a',
        bytes: 0,
        stoppedBy: null,
      } as any,
      'ada',
      200,
      now,
    );
  end('usual', 0);
  for (let n = 0; n < 5000; n++) end(`flood${n}`, 1);
  expect(recorder.take(2).digests).toHaveLength(bounds.digests + 1);

  for (let n = 5000; n < 10_000; n++) end(`flood${n}`, 3);
  end('usual', 3);
  for (let n = 0; n < 30; n++) end('slow', 3, 2000 + n);
  const { digests, slow } = recorder.take(4);
  expect(digests.map(({ digest, shape, graph, count }) => [shape || digest, graph, count])).toEqual(
    [
      ['other', 'DEFAULT/g', 5000],
      ['usual', 'DEFAULT/g', 1],
      ['slow', 'DEFAULT/g', 30],
    ],
  );
  expect([slow.length, Math.min(...slow.map(({ ms }) => ms))]).toEqual([20, 2010]);

  recorder.take(3_600_000);
  end('new', 3_600_001);
  expect(recorder.take(3_600_002).digests[0].shape).toBe('new');
});

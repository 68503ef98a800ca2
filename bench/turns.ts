import { percentile } from './report.ts';

export const median = (values: number[]): number => percentile(values, 0.5);

/** Each side's median. The sides take turns, in an order that flips, so that a drift of the machine favours none. */
export async function inTurns(
  sides: (() => Promise<number>)[],
  { warmUp = 0, runs = 5 } = {},
): Promise<number[]> {
  const results = sides.map((side) => ({ side, values: [] as number[] }));
  for (let run = -warmUp; run < runs; run++)
    for (const { side, values } of run % 2 ? results.toReversed() : results) {
      const value = await side();
      if (run >= 0) values.push(value);
    }
  for (const { values } of results)
    console.error(`  runs: ${values.map((value) => Number(value.toPrecision(3))).join(' ')}`);
  return results.map(({ values }) => median(values));
}

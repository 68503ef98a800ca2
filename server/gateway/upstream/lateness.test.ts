import { expect, test } from 'vitest';
import { Lateness } from './lateness.ts';

/** One request at a time, every 10 ms, to the least handicapped of three. Gives each one's share of each second. */
function play(seconds: number, msOf: (replica: number, second: number, turn: number) => number) {
  const all = [new Lateness(), new Lateness(), new Lateness()];
  const counts = Array.from({ length: seconds }, () => [0, 0, 0]);
  for (let turn = 0; turn < seconds * 100; turn++) {
    const [now, second] = [turn * 10, Math.floor(turn / 100)];
    const [replica] = [turn % 3, (turn + 1) % 3, (turn + 2) % 3].sort(
      (a, b) => all[a].handicap(now) - all[b].handicap(now),
    );
    all[replica].note(msOf(replica, second, turn), now, () => all);
    counts[second][replica]++;
  }
  return counts;
}

test('a slow replica soon gets less than one request in a hundred', () => {
  const later = play(60, (replica) => (replica === 2 ? 50 : 2)).slice(2);
  const toSlow = later.reduce((sum, counts) => sum + counts[2], 0);
  expect(toSlow).toBeGreaterThan(0);
  expect(toSlow).toBeLessThan(later.length / 4);
});

test('it has its share again within ten seconds of recovering', () => {
  const counts = play(71, (replica, second) => (replica === 2 && second < 60 ? 50 : 2));
  expect(counts[70][2]).toBeGreaterThanOrEqual(33);
});

test.each<[string, Parameters<typeof play>[1]]>([
  ['a few milliseconds apart', (replica) => [0.2, 1, 4][replica]],
  ['all slow', (replica) => 200 + 100 * replica],
  ['given a heavy request now and then', (_, __, turn) => (turn % 7 === 0 ? 5000 : 2)],
])('replicas that are %s share the load', (_, msOf) => {
  expect(Math.min(...play(20, msOf).flat())).toBeGreaterThanOrEqual(33);
});

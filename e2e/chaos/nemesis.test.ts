import { expect, it } from 'vitest';
import { planFaults, stockTarget } from './nemesis.ts';
import { randomStream } from './random.ts';

const nothing = () => {};
const server = (name: string) => stockTarget(name, () => NaN, [nothing, nothing]);

it.each([1, 2, 3])('plans each slow fault, and few of them, with seed %i', (seed) => {
  const plan = planFaults(['a', 'b', 'c', 'd'].map(server), 100, randomStream(seed, 'faults'));
  const restarted = plan.filter(({ kind }) => kind === 'restart').map(({ target }) => target.name);
  expect(restarted.toSorted()).toEqual(['a', 'b', 'c', 'd']);
});

it('picks a target as often as its weight says', () => {
  const targets = [server('light'), { ...server('heavy'), weight: 9 }];
  const plan = planFaults(targets, 1000, randomStream(1, 'faults')).filter(({ slow }) => !slow);
  const heavy = plan.filter(({ target }) => target.name === 'heavy');
  expect(heavy.length / plan.length).toBeCloseTo(0.9, 1);
});

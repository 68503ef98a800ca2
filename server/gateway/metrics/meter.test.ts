import { expect, test } from 'vitest';
import { Meter } from './meter.ts';

test('a rate covers the last five whole seconds, and falls to zero when requests stop', () => {
  const meter = new Meter();
  for (let now = 0; now < 20_500; now += 100) meter.count(now % 500 === 0, now);
  expect(meter.rates(20_500)).toEqual({ requestsPerSecond: 10, errorsPerSecond: 2 });
  expect(meter.rates(23_000).requestsPerSecond).toBe(5);
  expect(meter.rates(26_000)).toEqual({ requestsPerSecond: 0, errorsPerSecond: 0 });
});

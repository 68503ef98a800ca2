import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { drawChart } from './chart.ts';
import { CHART, readResults } from './results.ts';

test('the chart in the docs is that of the results', async () => {
  await expect(drawChart(readResults())).toMatchFileSnapshot(fileURLToPath(CHART));
});

test.each([
  [2, 1, true, '2×', 'h-50l0 ', 'missed'],
  [2, 1, false, '2×', 'h50l0 ', 'met'],
  [1.1504, 1.15, true, '1.1504×', 'h-3l0 ', 'missed'],
  [0, 0, true, '0×', 'h3l0 ', 'met'],
  [3, 0, true, '3×', 'h-100l-8 ', 'missed'],
  [-1, 5, true, '-1×', 'h100l8 ', 'met'],
])('%d against %d, as an upper bound: %s', (value, target, atMost, shown, bar, word) => {
  const chart = drawChart([{ id: 'new.one', label: 'a < b', value, target, atMost, hardware: '' }]);
  for (const part of ['a &#60; b', `>${shown}<`, bar, ` ${word}</text>`])
    expect(chart).toContain(part);
});

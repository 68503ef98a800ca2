import { table } from '../server/cli/terminal.ts';

export function percentile(values: number[], share: number) {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.ceil(share * sorted.length) - 1)];
}

export const ms = (value: number) => `${value.toFixed(value < 100 ? 2 : 0)} ms`;

export function report(title: string, rows: (string | number)[][]) {
  console.log(['', title, ...table(rows.map((row) => ['', ...row.map(String)]))].join('\n'));
}

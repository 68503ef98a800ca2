import { limits } from '../../server/contract/limits.ts';
import { bounds } from '../../server/gateway/bounds.ts';
import { limits as builtin } from '../../server/graph-server/limits.ts';
import { keysOf } from './comments.ts';
import { code, page, table } from './markdown.ts';

const UNITS: [suffix: RegExp, units: Record<string, number>][] = [
  [/Ms$/, { d: 86_400_000, h: 3_600_000, min: 60_000, s: 1000, ms: 1 }],
  [/Bytes|^bytes/, { MiB: 2 ** 20, KiB: 2 ** 10, bytes: 1 }],
];

type Limit = number | { perSecond: number; burst: number };

function amount(name: string, value: Limit): string {
  if (typeof value === 'object') return `${value.burst} at once, then ${value.perSecond} a second`;
  const units = Object.entries(UNITS.find(([suffix]) => suffix.test(name))?.[1] ?? { '': 1 });
  const [unit, size] = units.find(([, size]) => value % size === 0) ?? ['', 1];
  return `${(value / size).toLocaleString('en')} ${unit}`.trim();
}

function section(file: string, name: string, values: Record<string, Limit>): string {
  return table(
    ['Name', 'Limit', 'Of what'],
    keysOf(file, name).map(([key, text]) => [code(key), amount(key, values[key] ?? NaN), text]),
  );
}

export function limitsReference(): string {
  return page(
    'Limits',
    '## The API',
    section('contract/limits.ts', 'limits', limits),
    '## A gateway',
    'With several workers, each counts for itself.',
    section('gateway/bounds.ts', 'bounds', bounds),
    '## The built-in server',
    section('graph-server/limits.ts', 'limits', builtin),
  );
}

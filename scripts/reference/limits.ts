import { formatDuration } from '../../server/contract/duration.ts';
import { limits } from '../../server/contract/limits.ts';
import { bounds } from '../../server/gateway/bounds.ts';
import { limits as builtin } from '../../server/graph-server/limits.ts';
import { keysOf } from './comments.ts';
import { code, page, table } from './markdown.ts';

type Limit = number | { perSecond: number; burst: number };

function amount(name: string, value: Limit): string {
  if (typeof value === 'object') return `${value.burst} at once, then ${value.perSecond} a second`;
  if (name.endsWith('Ms')) return formatDuration(value);
  if (!/Bytes|^bytes/.test(name)) return value.toLocaleString('en');
  if (value % 2 ** 20 === 0) return `${value / 2 ** 20} MiB`;
  return value % 1024 === 0 ? `${value / 1024} KiB` : `${value.toLocaleString('en')} bytes`;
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

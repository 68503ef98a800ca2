import { formatDuration } from '../../contract/duration.ts';
import type { Guards } from '../../contract/queries/guards.ts';
import type { DigestView, SlowRequestView } from '../../contract/queries/requests.ts';
import type { RouteOutput } from '../../contract/routes.ts';
import { span, table } from '../terminal.ts';

function time(ms: number): string {
  return ms < 10_000 ? `${Number(ms.toPrecision(3))}ms` : span(ms);
}

export function openLines({ items, unlisted, unheard }: RouteOutput<'listOpenRequests'>): string[] {
  const rows = items.map(({ id, ageMs, state, graph, replica, caller, digest, shape }) => [
    id,
    time(ageMs),
    state,
    graph || '-',
    replica ?? '-',
    caller,
    digest,
    shape,
  ]);
  return [
    ...(rows.length
      ? table([['ID', 'AGE', 'STATE', 'GRAPH', 'REPLICA', 'CALLER', 'DIGEST', 'SHAPE'], ...rows])
      : unheard.length
        ? []
        : ['No request is open.']),
    ...(unlisted ? [`${unlisted} younger ones are not listed.`] : []),
    ...unheard.map((gateway) => `What the gateway ${gateway} has open is not known.`),
  ];
}

export function digestLines(items: DigestView[]): string[] {
  const rows = items.map((one) => [
    one.digest,
    one.graph || '-',
    one.caller,
    String(one.count),
    String(one.errors),
    ...[one.totalMs, one.p50Ms, one.p99Ms].map(time),
    String(one.bytes),
    `${one.blocked ? '(blocked) ' : ''}${one.shape}`,
  ]);
  return table([
    ['DIGEST', 'GRAPH', 'CALLER', 'COUNT', 'ERRORS', 'TOTAL', 'P50', 'P99', 'BYTES', 'SHAPE'],
    ...rows,
  ]);
}

export function slowLines(items: SlowRequestView[]): string[] {
  const rows = items.map(({ at, ms, status, stoppedBy, graph, replica, caller, digest, shape }) => [
    `${at.slice(0, 19)}Z`,
    time(ms),
    stoppedBy ? `stopped by ${stoppedBy}` : String(status ?? 'caller left'),
    graph || '-',
    replica ?? '-',
    caller,
    digest,
    shape,
  ]);
  return table([
    ['ENDED', 'TOOK', 'STATUS', 'GRAPH', 'REPLICA', 'CALLER', 'DIGEST', 'SHAPE'],
    ...rows,
  ]);
}

export function guardLines(
  { deadlineMs, concurrency, spareThread, blocked }: Guards,
  ofGraph: boolean,
): string[] {
  const unset = (fallback: string): string => (ofGraph ? "the cluster's" : fallback);
  return table([
    ['Deadline', deadlineMs ? formatDuration(deadlineMs) : unset("the engine's own")],
    ['Concurrency', String(concurrency ?? unset('no cap'))],
    ['Spare thread', spareThread === null ? unset('on') : spareThread ? 'on' : 'off'],
    ...blocked.map(({ digest, by, shape }) => [
      'Blocked',
      `${digest}, by ${by}${shape ? `: ${shape}` : ''}`,
    ]),
  ]);
}

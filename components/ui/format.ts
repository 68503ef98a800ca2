import { DEFAULT_SPACE, graphPath } from '../../server/contract/names.ts';
import type { GraphName } from '../../server/contract/names.ts';

const numbers = new Intl.NumberFormat('en');

export function formatCount(count: number): string {
  return numbers.format(count);
}

export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function sumOf(counts: Record<string, number>): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

/** A length of time in its largest whole unit. */
export function formatSpan(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes}m`;
  const hours = Math.round(minutes / 60);
  return hours < 48 ? `${hours}h` : `${Math.round(hours / 24)}d`;
}

/** A length of time where fractions of a second matter. */
export function formatLatency(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : formatSpan(ms);
}

export function formatRate(perSecond: number): string {
  return `${formatCount(Number(perSecond.toFixed(perSecond < 10 ? 1 : 0)))}/s`;
}

/** A request's time, which may be less than a millisecond. */
export function formatTook(ms: number): string {
  return ms < 10 ? `${Number(ms.toFixed(1))} ms` : formatLatency(ms);
}

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

/** A graph's name, with its space unless that is the usual one. */
export function nameOfGraph(graph: GraphName): string {
  return graph.space === DEFAULT_SPACE ? graph.name : graphPath(graph);
}

/** `replicaLost` or `READY` as `Replica lost` or `Ready`. */
export function inWords(name: string): string {
  const words = name.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

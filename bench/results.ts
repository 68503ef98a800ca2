// The figures that are held against a target, kept in results.json, from which the chart is drawn.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { drawChart } from './chart.ts';
import { isMet } from './figure.ts';
import type { Figure, Result } from './figure.ts';

export type { Figure };

const FILE = new URL('results.json', import.meta.url);
export const CHART = new URL('../docs/images/performance.svg', import.meta.url);

/** Scales the length of each load. A run at another scale than 1 saves nothing. */
export const SCALE = Number(process.env.BENCH_SCALE ?? 1);
if (!(SCALE > 0)) throw new Error('BENCH_SCALE must be a number above 0.');

/** A count of rounds or elements at this run's scale. */
export const scaled = (count: number): number => Math.max(1, Math.round(count * SCALE));

/** Whether this run includes a part of a benchmark. `BENCH_PARTS` lists them, with commas. */
export const wanted = (part: string): boolean =>
  process.env.BENCH_PARTS?.split(',').includes(part) ?? true;

export const hardware = (): string =>
  `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`;

export const readResults = (): Result[] =>
  existsSync(FILE) ? JSON.parse(readFileSync(FILE, 'utf8')) : [];

/** Judges a figure, saves it in place of the last one with its id, and draws the chart again. */
export function record(figure: Figure): 'met' | 'MISSED' {
  if (!Number.isFinite(figure.value)) throw new Error(`${figure.id} came out as ${figure.value}.`);
  const result = { ...figure, value: Number(figure.value.toPrecision(6)), hardware: hardware() };
  if (SCALE === 1) {
    const byId = new Map(readResults().map((old) => [old.id, old])).set(figure.id, result);
    const results = [...byId.values()];
    writeFileSync(FILE, `${JSON.stringify(results, null, 2)}\n`);
    writeFileSync(CHART, drawChart(results));
  }
  return isMet(result) ? 'met' : 'MISSED';
}

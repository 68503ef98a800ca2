// One graph's reads while another is flooded by endless traversals, against its reads with no flood.
import { setTimeout as sleep } from 'node:timers/promises';
import { ms, percentile, report } from '../report.ts';
import { record, scaled } from '../results.ts';
import type { Proxy } from './proxies.ts';

const ROUNDS = 5;
const READING_MS = 5000;
/** The servers end each traversal of the flood then, so that the next turn finds them free. */
const FLOOD_MS = READING_MS + 2000;
const ENDLESS = `g.with('evaluationTimeout', ${FLOOD_MS}L).inject(1).repeat(__.constant(1)).count()`;

export interface Flood {
  id: string;
  title: string;
  headers: Record<string, string>;
  /** The read, and the traversal source of the graph that is flooded. */
  read: object;
  flooded: string;
  /** Of all servers together. */
  threads: number;
  /** Sets how many requests of the flooded graph may run at once. */
  cap(concurrency: number | null): Promise<unknown>;
}

async function readTimes(
  { url }: Proxy,
  { headers, read, flooded, threads }: Flood,
  flooding: boolean,
) {
  const post = (body: object, signal?: AbortSignal) =>
    fetch(`${url}/gremlin`, {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      signal,
    });
  const leave = new AbortController();
  for (let n = 0; flooding && n < 2 * threads; n++)
    post({ gremlin: ENDLESS, aliases: { g: flooded } }, leave.signal).catch(() => {});
  const over = sleep(flooding ? FLOOD_MS + 1500 : 0);
  if (flooding) await sleep(1000);
  const times: number[] = [];
  for (const end = performance.now() + READING_MS; performance.now() < end; await sleep(5)) {
    const began = performance.now();
    const text = await (await post(read)).text();
    if (!text.includes('Lisbon')) throw new Error(`A read was answered with ${text}`);
    times.push(performance.now() - began);
  }
  leave.abort();
  await over;
  return times;
}

export async function measureFlood(proxies: { nginx: Proxy; gateway: Proxy }, flood: Flood) {
  const rows = [
    { name: 'nginx', proxy: proxies.nginx, cap: null, id: '' },
    { name: 'gateway', proxy: proxies.gateway, cap: null, id: 'flood' },
    { name: 'gateway, cap of 1', proxy: proxies.gateway, cap: 1, id: 'flood-capped' },
  ].map((row) => ({ ...row, quiet: [] as number[], busy: [] as number[] }));
  for (let round = 0; round < scaled(ROUNDS); round++) {
    for (const { proxy, cap, quiet, busy } of rows) {
      await flood.cap(cap);
      quiet.push(percentile(await readTimes(proxy, flood, false), 0.99));
      busy.push(percentile(await readTimes(proxy, flood, true), 0.99));
    }
  }
  const label = `Reads on ${flood.title} while another graph is flooded: p99 against none`;
  report(label, [
    ['through', 'p99 without', 'p99 during', 'ratio', 'target 2'],
    ...rows.map(({ name, id, cap, quiet, busy }) => {
      const [without, during] = [percentile(quiet, 0.5), percentile(busy, 0.5)];
      const value = during / without;
      const figure = { id: `gateway.${id}-${flood.id}`, label: cap ? `${label}, capped` : label };
      const verdict = id && record({ ...figure, value, target: 2, atMost: true });
      return [name, ms(without), ms(during), value.toFixed(2), verdict];
    }),
  ]);
}

import { http } from './http.ts';
import type { Part } from './part.ts';

/** A part's samples, by name and labels as they are printed. */
export async function scrape(part: Part): Promise<Record<string, number>> {
  const { status, body } = await http('GET', `${part.metricsUrl}/metrics`);
  if (status !== 200) throw new Error(`/metrics answered ${status}: ${body}`);
  const samples = [...(body as string).matchAll(/^([^#\n].*) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
}

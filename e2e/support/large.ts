import { expect } from 'vitest';
import type { Cluster } from './cluster.ts';
import { largeSchema } from './schema-files.ts';
import type { SchemaTools } from './schema-files.ts';

export const VERTICES = Number(process.env.GRAPHWARDEN_TEST_VERTICES ?? 500_000);
export const LONG_MS = 1_800_000;

/** Applies 5,000 elements to a graph that is in use. */
export async function applyLargeSchema(cluster: Cluster, tools: SchemaTools, name: string) {
  const { api, params } = cluster;
  await api.createGraph({ params: cluster.graph(name), query: { timeout: '4m' } });
  const body = { graphs: [{ name, schema: largeSchema(5000) }], prune: true };
  const [change] = (await api.applyGraphs({ params, body })).operations;
  expect(await tools.outcomeOf(change, LONG_MS)).toMatchObject({ outcome: 'done' });
  await api.getGraph({ params: cluster.graph(name), query: { wait: 'all', timeout: '4m' } });
  await tools.ok('plan', '-f', tools.fileOf({ graphs: body.graphs }), '--prune');
}

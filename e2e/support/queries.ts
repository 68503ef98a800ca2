import { onTestFinished } from 'vitest';
import type { GuardSettings } from '../../server/contract/queries/guards.ts';
import type { Cluster } from './cluster.ts';
import { scrape } from './metrics.ts';
import { until } from './until.ts';

/** Makes a change, and waits until the gateway routes by it. */
export async function routed(
  cluster: Cluster,
  change: Promise<unknown>,
  gateway = cluster.gateways[0],
) {
  await change;
  const { revision } = (await cluster.api.listEvents({ query: { limit: 1 } })).items[0];
  await until(
    'the table is current',
    async () => (await scrape(gateway)).graphwarden_gateway_watch_revision >= revision,
  );
}

/** Sets guards on a graph, or on the cluster, for as long as the test lasts. */
export async function guarded(cluster: Cluster, guards: Partial<GuardSettings>, name?: string) {
  const set = (body: Partial<GuardSettings>) =>
    routed(cluster, cluster.api.setGuards({ params: cluster.params, query: { name }, body }));
  await set(guards);
  onTestFinished(() => set({ deadlineMs: null, concurrency: null, spareThread: null }));
}

/** The first request that a replica has whose shape holds these words. */
export const openRequest = ({ api, params }: Cluster, words: string) =>
  until(`${words} is listed`, async () =>
    (await api.listOpenRequests({ params })).items.find(
      ({ shape, state }) => shape.includes(words) && state === 'running',
    ),
  );

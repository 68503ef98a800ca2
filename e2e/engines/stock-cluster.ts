import { scratchFolder } from '../support/scratch.ts';

/**
 * Starts an empty stock cluster, and gives the function that ends it. With HUGEGRAPH_RUN_DIR it uses the
 * cluster in that folder instead, and leaves it running.
 */
export default async function startStockEngines() {
  const borrowed = process.env.HUGEGRAPH_RUN_DIR !== undefined;
  process.env.HUGEGRAPH_RUN_DIR ??= scratchFolder();
  const { up, down } = await import('../../scripts/engines/hugegraph.mjs');
  const end = async () => (borrowed ? undefined : down());
  await up({ log: console.error }).catch((error) => end().then(() => Promise.reject(error)));
  return end;
}

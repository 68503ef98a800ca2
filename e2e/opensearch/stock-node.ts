import { placeOpenSearch, sharedOpenSearch } from '../support/opensearch.ts';

/**
 * Starts an empty node, and gives the function that ends it. Where GRAPHWARDEN_TEST_OPENSEARCH already
 * names a node's folder and ports, it uses that one and leaves it running.
 */
export default async function startStockNode() {
  const borrowed = process.env.GRAPHWARDEN_TEST_OPENSEARCH !== undefined;
  process.env.GRAPHWARDEN_TEST_OPENSEARCH ??= JSON.stringify(await placeOpenSearch());
  const node = sharedOpenSearch();
  const end = async () => (borrowed ? undefined : node.kill());
  await node
    .start({ log: console.error })
    .catch((error) => end().then(() => Promise.reject(error)));
  return end;
}

import { openSearchNode } from '../../scripts/engines/opensearch.mjs';
import { freePort, scratchFolder } from './scratch.ts';

export async function placeOpenSearch() {
  return { dir: scratchFolder(), port: await freePort(), transportPort: await freePort() };
}

/** The node that the OpenSearch tests share. */
export function sharedOpenSearch() {
  const { dir, ...ports } = JSON.parse(process.env.GRAPHWARDEN_TEST_OPENSEARCH!);
  return openSearchNode(dir, ports);
}

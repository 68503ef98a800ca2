import { chmodSync } from 'node:fs';
import { removeFolder, scratchFolder } from './scratch.ts';

/** Vitest kills its workers, so they cannot clean up. Their scratch folders go in one that the run removes. */
export default function setup() {
  const folder = scratchFolder();
  // PostgreSQL and OpenSearch refuse to run as root, and their account must get through.
  chmodSync(folder, 0o711);
  process.env.GRAPHWARDEN_TEST_SCRATCH = folder;
  return () => removeFolder(folder);
}

import { scratchFolder } from './scratch.ts';

/** The settings that were made here. A launcher reads its own only once, so a later start has the same folder. */
const own = new Set<string>();

/**
 * Starts an empty stock cluster, and gives the function that ends it. When the setting `runDir` names a
 * folder, it uses the cluster in that folder instead, and leaves it running.
 */
export async function startStockEngine(runDir: string, launcher: () => Promise<any>) {
  if (process.env[runDir] === undefined) own.add(runDir);
  process.env[runDir] ??= scratchFolder();
  const { up, down } = await launcher();
  const end = async () => (own.has(runDir) ? down() : undefined);
  await up({ log: console.error }).catch((error: Error) => end().then(() => Promise.reject(error)));
  return end;
}

import { scratchFolder } from './scratch.ts';

/**
 * Starts an empty stock cluster, and gives the function that ends it. When the setting `runDir` names a
 * folder, it uses the cluster in that folder instead, and leaves it running.
 */
export async function startStockEngine(runDir: string, launcher: () => Promise<any>) {
  const borrowed = process.env[runDir] !== undefined;
  process.env[runDir] ??= scratchFolder();
  const { up, down } = await launcher();
  const end = async () => (borrowed ? undefined : down());
  await up({ log: console.error }).catch((error: Error) => end().then(() => Promise.reject(error)));
  return end;
}

import { dirname } from 'node:path';
import { UserFile } from '../files/user-file.ts';
import type { ServerFlags } from '../server-flags.ts';
import { clusterFlags, clusterMistakes } from './clusters.ts';
import { configForm } from './form.ts';
import { chosenClusters } from './plan.ts';
import { Secrets } from './secrets.ts';

export type StockCluster = ServerFlags & { cluster: string };

/** The servers and logins of a file's stock clusters. No other secret is read, so none other need be there. */
export async function readStockClusters(
  path: string,
  only: string | undefined,
): Promise<StockCluster[]> {
  const file = await UserFile.read(path);
  const secrets = new Secrets(dirname(file.name), process.env);
  const { mistakes } = secrets;
  const clusters = chosenClusters(file, file.as(configForm), only).flatMap(([name, form]) => {
    if (!form.servers) return [];
    const at = ['clusters', name];
    mistakes.push(...clusterMistakes(form, at));
    const password = secrets.read(form.password, [...at, 'password']) ?? null;
    return { ...clusterFlags(name, form), password };
  });
  if (!clusters.length)
    mistakes.push({ path: ['clusters'], rule: 'has no stock cluster to examine' });
  if (mistakes.length) throw file.error(mistakes);
  return clusters;
}

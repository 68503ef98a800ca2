// The editor rewrites and deletes a few vertices of its own, so that late index work would leave an old document.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from './random.ts';
import type { Clients, Served } from './workload.ts';

const VERTICES_AT_ONCE = 3;

export async function edit(clients: Clients, client: string, random: Random) {
  const { engine, recorder, served, nextKey } = clients;
  const { dialect, userPauseMs } = engine;
  if (!dialect.edit) return;
  const idsOf = new Map<Served, (string | undefined)[]>();
  for (; recorder.phase === 'running'; await sleep(random.between(10, userPauseMs))) {
    // Only these graphs stay until their index is judged, and no later graph reuses their ids.
    const subject = random.pick([...served].filter(({ life, indexed }) => indexed && life === 0));
    if (!subject) continue;
    const { graph, life } = subject;
    const ids = idsOf.get(subject) ?? [];
    idsOf.set(subject, ids);
    const place = random.between(1, VERTICES_AT_ONCE) - 1;
    const id = ids[place];
    const key = id && random.chance(0.15) ? undefined : nextKey();
    const { url, via } = recorder.doorOf(random);
    const { outcome, saw } = await recorder.record(
      { client, kind: 'edit', graph, life, key, via },
      () => dialect.edit!(url, graph, id, key),
    );
    // A vertex that is left keeps its last edit until the end, where a later one would have mended its document.
    const leaves = outcome !== 'ok' || !key || random.chance(0.25);
    ids[place] = leaves ? undefined : (id ?? saw?.[0]);
  }
}

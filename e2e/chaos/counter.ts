// The counter has a graph to itself. It rewrites a vertex and reads it back, and now and then clears the graph.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call, Result } from './history.ts';
import type { Random } from './random.ts';
import type { Clients } from './workload.ts';

export async function count({ engine, recorder, nextKey }: Clients, graph: string, random: Random) {
  const { dialect, userPauseMs } = engine;
  const { set, get, clear } = dialect.counter!;
  function call(
    what: Pick<Call, 'kind' | 'key' | 'property' | 'vertex'>,
    send: (url: string) => Promise<Result>,
  ) {
    const { url, via } = recorder.doorOf(random);
    return recorder.record({ client: 'the counter', graph, life: 0, via, ...what }, () =>
      send(url),
    );
  }

  for (
    let vertex = nextKey();
    recorder.phase === 'running';
    await sleep(random.between(10, userPauseMs))
  ) {
    const key = nextKey();
    const clears = clear && random.chance(0.03);
    const { outcome } = await (clears
      ? call({ kind: 'clear' }, (url) => clear(url, graph))
      : call({ kind: 'set', vertex, key }, (url) => set(url, graph, vertex, key)));
    for (let reads = 0; reads < 2; reads++)
      await call({ kind: 'get', vertex }, (url) => get(url, graph, vertex));
    // A call that got no answer may still land, so its vertex is left.
    if (outcome === 'unknown') vertex = nextKey();

    // After a clear, a new key may get the id of an old one.
    if (!random.chance(0.02)) continue;
    await call({ kind: 'addProperty', property: key }, (url) =>
      dialect.addProperty(url, graph, key),
    );
    await call({ kind: 'readSchema' }, (url) => dialect.readSchema(url, graph));
  }
}

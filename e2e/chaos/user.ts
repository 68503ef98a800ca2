// A user reads and writes the graphs that owners were told exist.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from './random.ts';
import type { Clients, Served } from './workload.ts';

/** Reads every key of a graph, however many tries that takes. */
export async function readAll(
  { engine, recorder }: Clients,
  client: string,
  { graph, life }: Served,
  random: Random,
) {
  const { url, via } = recorder.doorOf(random);
  await recorder.insist({ client, kind: 'list', graph, life, via }, () =>
    engine.dialect.list(url, graph),
  );
}

export async function use(clients: Clients, client: string, random: Random) {
  const {
    engine: { dialect, userPauseMs },
    recorder,
    served,
    nextKey,
  } = clients;
  const { doorOf, record } = recorder;
  const lastKeys = new WeakMap<Served, string>();
  for (; recorder.phase === 'running'; await sleep(random.between(10, userPauseMs))) {
    // The newest graph is the likeliest to be unknown somewhere.
    const open = [...served].filter(({ exclusive }) => !exclusive);
    const subject = random.chance(0.5) ? open.at(-1) : random.pick(open);
    if (!subject) continue;
    const { graph, life } = subject;
    const property = subject.properties.at(-1);
    const { url, via } = doorOf(random);
    const call = { client, graph, life, via };
    const roll = random.between(1, 100);
    const key = nextKey();
    const lastKey = lastKeys.get(subject);
    if (roll <= 25 || !property)
      await record({ ...call, kind: 'readSchema' }, () => dialect.readSchema(url, graph));
    else if (roll <= 40 && dialect.search && lastKey && subject.indexed)
      await record({ ...call, kind: 'search', key: lastKey }, () =>
        dialect.search!(url, graph, lastKey),
      );
    else if (roll <= 55 && dialect.echo)
      await record({ ...call, kind: 'echo', key }, () => dialect.echo!(url, graph, key));
    else if (roll === 100) await record({ ...call, kind: 'list' }, () => dialect.list(url, graph));
    else {
      lastKeys.set(subject, key);
      await record({ ...call, kind: 'write', key, property }, () =>
        dialect.write(url, graph, key, property),
      );
    }
  }
}

// Graphwarden's processes in a campaign. Each reaches each of the others through a proxy of its own.
import { createApi } from '../../server/client/api.ts';
import { Part } from '../support/part.ts';
import { startPostgres } from '../support/postgres.ts';
import { freePort, scratchFolder } from '../support/scratch.ts';
import { until } from '../support/until.ts';
import type { Engine } from './engine.ts';
import { processTarget } from './nemesis.ts';
import type { Rig } from './rig.ts';

type Env = Record<string, string>;

export const PAIR = [1, 2];

export async function startStage(rig: Rig) {
  const { targets, link, onStop } = rig;
  const postgres = await startPostgres();
  onStop(() => postgres.stop());
  targets.push({
    name: 'PostgreSQL',
    harms: { restart: [() => postgres.pause(), () => postgres.resume()] },
  });
  const parts = new Map<string, Part>();

  async function addPart(name: string, args: (string | number)[], env: Env = {}) {
    const port = args.includes('--port') ? [] : ['--port', await freePort()];
    const part = new Part([...args, ...port], env);
    parts.set(name, part);
    onStop(() => part.kill());
    targets.push(processTarget(name, part));
    return part.start();
  }

  const databaseFor = async (name: string) => ({
    DATABASE_URL: await link(`${name} to PostgreSQL`, postgres.url),
  });

  const coordinators: string[] = [];
  for (const name of PAIR.map((n) => `coordinator-${n}`))
    coordinators.push((await addPart(name, ['coordinator'], await databaseFor(name))).url);

  /** The flags by which `name` reaches both coordinators. Its two links fail as one, or apart. */
  async function coordinatorsFor(name: string) {
    const flags: string[] = [];
    for (const [place, url] of coordinators.entries())
      flags.push('--coordinator', await link(`${name} to coordinator-${place + 1}`, url));
    const both = targets.splice(-2);
    const harms = Object.keys(both[0].harms).flatMap((kind) => [
      [kind, [0, 1].map((step) => () => both.forEach((one) => one.harms[kind][step]()))],
      ...both.map((one, place) => [`${kind}, to coordinator-${place + 1} only,`, one.harms[kind]]),
    ]);
    targets.push({ name: `${name} to the coordinators`, harms: Object.fromEntries(harms) });
    return flags;
  }

  const api = createApi({ urls: coordinators, actor: 'chaos' });
  const params = { cluster: 'local' };
  return {
    ...rig,
    postgres,
    parts,
    coordinators,
    api,
    params,
    addPart,
    databaseFor,
    coordinatorsFor,

    /** Gives their addresses, once the replicas are live. */
    async addGateways({ name, replicas, patienceMs }: Engine) {
      await until(
        'the replicas are live',
        async () => {
          const { total } = await api.listReplicas({ params, query: { state: 'live' } });
          return total === replicas;
        },
        patienceMs,
      );
      const urls: string[] = [];
      for (const id of PAIR.map((n) => `gateway-${n}`)) {
        const own = ['--id', id, '--metrics-port', 0, '--data-dir', scratchFolder()];
        const args = ['gateway', '--engine', name, ...own, ...(await coordinatorsFor(id))];
        urls.push((await addPart(id, [...args, '--hold', '5s'])).url);
      }
      return urls;
    },
  };
}

export type Stage = Awaited<ReturnType<typeof startStage>>;

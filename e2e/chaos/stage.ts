// The processes of a campaign. Each reaches each of the others through a proxy of its own.
import { createApi } from '../../server/client/api.ts';
import { Part } from '../support/part.ts';
import { startPostgres } from '../support/postgres.ts';
import { startProxy } from '../support/proxy.ts';
import { freePort, scratchFolder } from '../support/scratch.ts';
import { until } from '../support/until.ts';
import { linkTarget, processTarget } from './nemesis.ts';
import type { Target } from './nemesis.ts';

type Env = Record<string, string>;

export const PAIR = [1, 2];

export async function startStage() {
  const postgres = await startPostgres();
  const targets: Target[] = [
    { name: 'PostgreSQL', harms: { restart: [() => postgres.pause(), () => postgres.resume()] } },
  ];
  const parts = new Map<string, Part>();
  const cleanUps: (() => unknown)[] = [() => postgres.stop()];

  /** An address for `url` whose connections can be broken. */
  async function link(name: string, url: string) {
    const proxy = await startProxy(url, await freePort());
    targets.push(linkTarget(name, proxy));
    cleanUps.push(() => proxy.stop());
    return proxy.url;
  }

  async function addPart(name: string, args: (string | number)[], env: Env = {}) {
    const port = args.includes('--port') ? [] : ['--port', await freePort()];
    const part = new Part([...args, ...port], env);
    parts.set(name, part);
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
    postgres,
    targets,
    parts,
    coordinators,
    api,
    params,
    link,
    addPart,
    databaseFor,
    coordinatorsFor,
    onStop: (cleanUp: () => unknown) => void cleanUps.push(cleanUp),

    /** Gives their addresses, once `replicas` are live. */
    async addGateways(engine: string, replicas: number) {
      await until('the replicas are live', async () => {
        const { total } = await api.listReplicas({ params, query: { state: 'live' } });
        return total === replicas;
      });
      const urls: string[] = [];
      for (const id of PAIR.map((n) => `gateway-${n}`)) {
        const own = ['--id', id, '--metrics-port', 0, '--data-dir', scratchFolder()];
        const args = ['gateway', '--engine', engine, ...own, ...(await coordinatorsFor(id))];
        urls.push((await addPart(id, [...args, '--hold', '5s'])).url);
      }
      return urls;
    },

    async stop() {
      await Promise.all([...parts.values()].map((part) => part.kill()));
      for (const cleanUp of cleanUps.toReversed()) await cleanUp();
    },
  };
}

export type Stage = Awaited<ReturnType<typeof startStage>>;

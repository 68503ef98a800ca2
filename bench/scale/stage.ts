import { fork } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { startCluster } from '../../e2e/support/cluster.ts';
import { startPostgres } from '../../e2e/support/postgres.ts';
import { numbered } from '../../e2e/support/stand-in-fleet.ts';
import type { Order } from './fleet.ts';

export const REPLICAS = numbered('replica-', 50);

/** With all agents in one process, a collection of its heap would hold up every create for seconds. */
const FLEETS = 5;
const BIND_MS = 300_000;

/** PostgreSQL, a coordinator and a fleet, with `graphs` graphs that are ready on every replica. */
export async function startStage(graphs: number) {
  const database = await startPostgres({ durable: true });
  const cluster = await startCluster({ database, servers: 0 });
  const { api, params } = cluster;
  const [coordinator] = cluster.coordinators;
  // Many agents share each heap, so it gets a young generation to match.
  const execArgv = [...process.execArgv, '--max-semi-space-size=32'];
  const fleets = Array.from({ length: FLEETS }, () =>
    fork(new URL('fleet.ts', import.meta.url), [coordinator.url, String(graphs)], { execArgv }),
  );
  const answerOf = async (fleet: ChildProcess): Promise<number> =>
    (await once(fleet, 'message', { signal: AbortSignal.timeout(BIND_MS) }))[0];
  const tell = (fleet: ChildProcess, order: Order) => (fleet.send(order), answerOf(fleet));
  const order = (verb: 'start' | 'stop', id: string) =>
    tell(fleets[REPLICAS.indexOf(id) % FLEETS], { verb, id });

  /** Starts a replica, and gives the time until the coordinator has it ready for every graph. */
  async function bindAll(id: string) {
    const began = performance.now();
    await order('start', id);
    for (; performance.now() - began < BIND_MS; await sleep(20)) {
      const found = await api.getReplica({ params: { ...params, replica: id } }).catch(() => null);
      if (found?.bindings.READY === graphs) return performance.now() - began;
    }
    throw new Error(`${id} has not bound its ${graphs} graphs after ${BIND_MS / 1000} s.`);
  }

  const stage = {
    cluster,
    coordinator,
    async restart(id: string) {
      await order('stop', id);
      await cluster.untilReplica(id, 'lost');
      return bindAll(id);
    },
    /** The longest time, since the last call, for which a process of agents stood still. */
    async longestPause() {
      return Math.max(...(await Promise.all(fleets.map((fleet) => tell(fleet, { verb: 'ask' })))));
    },
    async stop() {
      for (const fleet of fleets) fleet.kill();
      await cluster.stop();
    },
  };

  try {
    await Promise.all(fleets.map(answerOf));
    for (const id of REPLICAS) await bindAll(id);
    // A cluster that grew over months has no such burst left to vacuum or to write out.
    await database.query('VACUUM ANALYZE');
    await database.query('CHECKPOINT');
    return stage;
  } catch (error) {
    await stage.stop();
    throw error;
  }
}

export type Stage = Awaited<ReturnType<typeof startStage>>;

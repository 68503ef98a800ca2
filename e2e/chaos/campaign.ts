import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { check } from './checker.ts';
import type { Engine } from './engine.ts';
import { FRONTS } from './front.ts';
import type { Front } from './front.ts';
import type { Aftermath, Fault, History, Op } from './history.ts';
import { injectFaults } from './nemesis.ts';
import { randomStream } from './random.ts';
import { createRig } from './rig.ts';
import { createWorkload } from './workload.ts';

export interface Campaign {
  engine: Engine;
  front?: keyof typeof FRONTS;
  seed: number;
  faults: number;
}

/** Whether waiting may change the verdict on the aftermath. */
const maySettle = (history: History) =>
  !history.aftermath.crashes.length &&
  check(history).some(({ ops, rule }) => !ops.length && rule !== 'exercised');

/** An aftermath that could not be looked at, which fails the run. */
const unseen = (error: unknown): Aftermath => ({
  states: {},
  alerts: [],
  expected: [],
  stored: [],
  indexes: {},
  crashes: [`the campaign itself: ${inspect(error)}`],
});

/** Runs the load under faults, and gives the history with each part's log, also when it breaks off. */
export async function runCampaign({ engine, front: via, seed, faults: count }: Campaign) {
  const began = performance.now();
  const now = () => performance.now() - began;
  const [ops, faults]: [Op[], Fault[]] = [[], []];
  const rig = createRig();

  async function run(front: Front) {
    const title = front.api ? engine.name : `${engine.name} behind ${via}`;
    const historyWith = (aftermath: Aftermath): History => ({
      seed,
      engine: title,
      ops,
      faults,
      aftermath,
    });
    const workload = createWorkload({ seed, engine, front, now, ops });
    async function look() {
      const expected = [...workload.served].map(({ graph }) => graph);
      return historyWith({
        expected,
        ...(await front.look(expected)),
        ...(await engine.inspect(expected, workload.prefix)),
      });
    }
    try {
      await workload.start();
      const random = randomStream(seed, 'faults');
      await injectFaults(rig.targets, count, { random, now, faults, pauseMs: engine.faultPauseMs });
      await workload.finish();
      for (const deadline = now() + front.patienceMs; now() < deadline; await sleep(1000)) {
        const history = await look().catch(() => undefined);
        if (history && !maySettle(history)) return history;
      }
      return await look();
    } catch (error) {
      workload.abandon();
      return historyWith(unseen(error));
    }
  }

  try {
    const front = await FRONTS[via ?? 'graphwarden'](rig, engine);
    const history = await run(front);
    return { history, logs: await front.logs(), began: new Date(performance.timeOrigin + began) };
  } finally {
    await rig.stop();
  }
}

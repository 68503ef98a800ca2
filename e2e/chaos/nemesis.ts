// Plans and injects faults, all from outside: signals to processes, and proxies between them.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Part } from '../support/part.ts';
import type { Proxy } from '../support/proxy.ts';
import type { Fault } from './history.ts';
import type { Random } from './random.ts';

type Step = () => unknown;

/** The step that does a harm, and the step that undoes it. */
type Harm = [Step, Step];

/** Something that can be harmed. */
export interface Target {
  name: string;
  harms: Record<string, Harm>;
  /** How often it is picked, beside a target of weight 1, the default. */
  weight?: number;
  /** Those that take long to undo, as a stock server's restart does. They are rare, and never overlap each other. */
  slowHarms?: Record<string, Harm>;
}

/** Faults come in this many streams, each with targets of its own, so that up to as many overlap. */
const STREAMS = 3;
/** Most are short. A few outlast a lease. */
const DURATIONS_MS = [50, 100, 200, 300, 500, 500, 800, 1000, 1500, 2500, 4000, 12_000];

/** One fault in this many is slow, if any target has such. They take turns, so a long run has them all. */
const SLOW_ONE_IN = 25;

export function processTarget(name: string, part: Part): Target {
  // A part gives up on a database that is away for long, and its supervisor then tries again.
  const start = async (tries = 5): Promise<unknown> =>
    part.start().catch((error) => {
      if (tries > 1 && error.message.includes('Check DATABASE_URL')) return start(tries - 1);
      throw error;
    });
  return {
    name,
    harms: {
      kill: [() => part.kill(), start],
      stop: [() => part.stop(), start],
      freeze: [() => part.freeze(), () => part.thaw()],
    },
  };
}

export function linkTarget(name: string, ...proxies: Proxy[]): Target {
  const all = (step: 'cut' | 'refuse' | 'silence' | 'heal') => () =>
    proxies.forEach((proxy) => proxy[step]());
  return {
    name,
    harms: {
      cut: [all('cut'), () => {}],
      refuse: [all('refuse'), all('heal')],
      // The connections that were open stay silent for good.
      silence: [all('silence'), all('heal')],
    },
  };
}

/** A launcher's process, which is restarted as after a crash. Without `restart` it is only frozen. */
export function stockTarget(
  name: string,
  pid: () => number | Promise<number>,
  restart?: Harm,
): Target {
  const signal = (which: string) => async () => process.kill(await pid(), which);
  return {
    name,
    harms: { freeze: [signal('SIGSTOP'), signal('SIGCONT')] },
    slowHarms: restart && { restart },
  };
}

export function planFaults(targets: Target[], count: number, random: Random, pauseMs = 1000) {
  const weighted = targets.flatMap((target) => Array<Target>(target.weight ?? 1).fill(target));
  const slowOnes = targets.flatMap((target) =>
    Object.entries(target.slowHarms ?? {}).map(([kind, harm]) => ({ target, kind, harm })),
  );
  let turn = slowOnes.length && random.between(0, slowOnes.length - 1);
  function quickOne() {
    const target = random.pick(weighted);
    const [kind, harm] = random.pick(Object.entries(target.harms));
    return { target, kind, harm };
  }
  return Array.from({ length: count }, (_, place) => {
    const slow = slowOnes.length > 0 && place % SLOW_ONE_IN === Math.floor(SLOW_ONE_IN / 2);
    const fault = slow ? slowOnes[turn++ % slowOnes.length] : quickOne();
    return {
      ...fault,
      slow,
      pauseMs: random.between(0, pauseMs),
      lastsMs: random.pick(DURATIONS_MS),
    };
  });
}

/** The plan follows from the seed. How it interleaves with the load does not. */
export async function injectFaults(
  targets: Target[],
  count: number,
  {
    random,
    now,
    faults,
    pauseMs,
  }: { random: Random; now: () => number; faults: Fault[]; pauseMs?: number },
) {
  const plan = planFaults(targets, count, random, pauseMs);
  const active = new Set<(typeof plan)[number]>();

  async function stream() {
    for (;;) {
      const place = plan.findIndex(({ target, slow }) =>
        [...active].every((other) => other.target !== target && !(slow && other.slow)),
      );
      if (place < 0) return;
      const [planned] = plan.splice(place, 1);
      const {
        target,
        kind,
        harm: [harm, undo],
        pauseMs,
        lastsMs,
      } = planned;
      active.add(planned);
      await sleep(pauseMs);
      const fault = { kind, target: target.name, start: now(), end: Infinity };
      faults.push(fault);
      await harm();
      await sleep(lastsMs);
      await undo();
      fault.end = now();
      active.delete(planned);
    }
  }
  // After a failure the other streams undo what they have done, so that nothing stays frozen.
  const failures: unknown[] = [];
  const giveUp = (error: unknown) => void (failures.push(error), plan.splice(0));
  await Promise.all(Array.from({ length: STREAMS }, () => stream().catch(giveUp)));
  if (failures.length) throw failures[0];
}

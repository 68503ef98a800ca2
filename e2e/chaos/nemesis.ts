// Plans and injects faults, all from outside: signals to processes, and proxies between them.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Part } from '../support/part.ts';
import type { Proxy } from '../support/proxy.ts';
import type { Fault } from './history.ts';
import type { Random } from './random.ts';

type Step = () => unknown;

/** Something that can be harmed. Each harm is the step that does it and the step that undoes it. */
export interface Target {
  name: string;
  harms: Record<string, [Step, Step]>;
}

/** Faults come in this many streams, each with targets of its own, so that up to as many overlap. */
const STREAMS = 3;
/** Most are short. A few outlast a lease. */
const DURATIONS_MS = [50, 100, 200, 300, 500, 500, 800, 1000, 1500, 2500, 4000, 12_000];

export function processTarget(name: string, part: Part): Target {
  const start = () => part.start();
  return {
    name,
    harms: {
      kill: [() => part.kill(), start],
      stop: [() => part.stop(), start],
      freeze: [() => part.freeze(), () => part.thaw()],
    },
  };
}

export function linkTarget(name: string, proxy: Proxy): Target {
  return {
    name,
    harms: {
      cut: [() => proxy.cut(), () => {}],
      refuse: [() => proxy.refuse(), () => proxy.heal()],
      // The connections that were open stay silent for good.
      silence: [() => proxy.silence(), () => proxy.heal()],
    },
  };
}

/** The plan follows from the seed. How it interleaves with the load does not. */
export async function injectFaults(
  targets: Target[],
  count: number,
  { random, now, faults }: { random: Random; now: () => number; faults: Fault[] },
) {
  const plan = Array.from({ length: count }, () => {
    const target = random.pick(targets);
    const kind = random.pick(Object.keys(target.harms));
    return { target, kind, pauseMs: random.between(0, 1000), lastsMs: random.pick(DURATIONS_MS) };
  });
  const busy = new Set<Target>();

  async function stream() {
    for (;;) {
      const place = plan.findIndex(({ target }) => !busy.has(target));
      if (place < 0) return;
      const [{ target, kind, pauseMs, lastsMs }] = plan.splice(place, 1);
      busy.add(target);
      await sleep(pauseMs);
      const [harm, undo] = target.harms[kind];
      const fault = { kind, target: target.name, start: now(), end: Infinity };
      faults.push(fault);
      await harm();
      await sleep(lastsMs);
      await undo();
      fault.end = now();
      busy.delete(target);
    }
  }
  await Promise.all(Array.from({ length: STREAMS }, stream));
}

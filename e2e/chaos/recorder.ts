import { setTimeout as sleep } from 'node:timers/promises';
import type { Call, Op, Result } from './history.ts';
import type { Random } from './random.ts';

const RETRY_MS = 250;

type Send = () => Promise<Result>;

/** Every client's calls pass through it, and so into `ops`. `doors` are the gateways, or a plain load balancer. */
export function createRecorder(doors: string[], now: () => number, ops: Op[]) {
  const recorder = {
    /** Ending: finish what is begun. Abandoned: the cluster did not settle, so stop trying. */
    phase: 'running' as 'running' | 'ending' | 'abandoned',
    /** Names that a create or a drop may yet reach, and which are therefore not used again. */
    spoiled: new Set<string>(),
    /** Those of them that may be created late, with that create's life. */
    mayReturn: new Map<string, number>(),

    doorOf(random: Random) {
      const place = random.between(1, doors.length);
      return { url: doors[place - 1], via: `door ${place}` };
    },

    async record(call: Call, send: Send) {
      const start = now();
      const result = await send();
      ops.push({ ...call, ...result, start, end: now() });
      // A 504 says that the change is under way. After any other such end it may yet arrive, and be obeyed.
      if (result.outcome === 'unknown' && !result.note?.startsWith('504')) {
        if (call.kind === 'create' || call.kind === 'drop') recorder.spoiled.add(call.graph);
        if (call.kind === 'create') recorder.mayReturn.set(call.graph, call.life);
      }
      return result;
    },

    /** Repeats a change until it is answered. Says whether it was made. */
    async insist(call: Call, send: Send, mayBeRefused = false) {
      while (recorder.phase !== 'abandoned') {
        const { outcome } = await recorder.record(call, send);
        if (outcome === 'ok') return true;
        if (outcome === 'failed' && mayBeRefused) return false;
        await sleep(RETRY_MS);
      }
      return false;
    },
  };
  return recorder;
}

export type Recorder = ReturnType<typeof createRecorder>;

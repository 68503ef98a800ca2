import { pause } from '../../runtime/pause.ts';
import { EngineError } from '../engine.ts';

const FIRST_MS = 5;
const LONGEST_MS = 500;

/** Whether `condition` held within `ms`. It asks often at first, because most waits here are short. */
export async function holdsWithin(
  ms: number,
  signal: AbortSignal,
  condition: () => Promise<boolean>,
): Promise<boolean> {
  const began = performance.now();
  while (!(await condition())) {
    const waited = performance.now() - began;
    if (waited >= ms) return false;
    await pause(Math.min(LONGEST_MS, FIRST_MS + waited / 10), signal);
    if (signal.aborted)
      throw new EngineError('unavailable', 'Stopped while waiting for the server.');
  }
  return true;
}

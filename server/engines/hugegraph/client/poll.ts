import { pause } from '../../../runtime/pause.ts';
import { EngineError } from '../../engine.ts';

const FIRST_MS = 5;
const LONGEST_MS = 500;

/** Whether `condition` held within `ms`. It asks often at first, because most waits here are short. */
export async function holdsWithin(
  ms: number,
  signal: AbortSignal,
  condition: () => Promise<boolean>,
): Promise<boolean> {
  const began = performance.now();
  for (;;) {
    // An answer that a stall has held up tells of the time when it was asked for.
    const waited = performance.now() - began;
    if (await condition()) return true;
    if (waited >= ms) return false;
    await pause(Math.min(LONGEST_MS, FIRST_MS + waited / 10), signal);
    if (signal.aborted)
      throw new EngineError('unavailable', 'Stopped while waiting for the server.');
  }
}

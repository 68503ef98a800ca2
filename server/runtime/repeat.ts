import { messageOf } from './errors.ts';
import type { Log } from './log.ts';
import { pause } from './pause.ts';

/** Runs `step` until `signal` aborts. A failure is logged when it begins and ends, and the next run tries again. */
export async function repeat(
  what: string,
  ms: number,
  step: () => Promise<unknown>,
  log: Log,
  signal: AbortSignal,
): Promise<void> {
  for (let failing = false; !signal.aborted; await pause(ms, signal)) {
    const failure = await step().then(() => undefined, messageOf);
    if (failure !== undefined && !failing && !signal.aborted)
      log.warn(`${what} failed, and will be tried again: ${failure}`);
    if (failure === undefined && failing) log.info(`${what} works again`);
    failing = failure !== undefined;
  }
}

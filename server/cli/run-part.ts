import { setMaxListeners } from 'node:events';
import type { Running } from '../runtime/listen.ts';
import { createLog } from '../runtime/log.ts';
import type { Log } from '../runtime/log.ts';

export interface PartContext {
  signal: AbortSignal;
  log: Log;
}

/** What a part tells the process that forked it. */
export type PartMessage =
  { url: string; metricsUrl?: string } | { startError: string; usage?: boolean };

const STOP_MS = 15_000;
const ORPHAN_STOP_MS = 3000;

/** Aborts on SIGINT or SIGTERM, or when the process that forked this one dies. */
export function stopSignal(stopMs = STOP_MS): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const stopWithin = (ms: number) => (): void => {
    controller.abort();
    setTimeout(() => process.exit(1), ms).unref();
  };
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, stopWithin(stopMs));
  process.on('disconnect', stopWithin(ORPHAN_STOP_MS));
  // The parent may have died while this process was loading.
  if (process.send && !process.connected) stopWithin(ORPHAN_STOP_MS)();
  return controller.signal;
}

export function tellParent(message: PartMessage): Promise<void> {
  return new Promise((resolve) => {
    if (process.connected) process.send?.(message, () => resolve());
    else resolve();
  });
}

/** Runs a long-lived part until it is told to stop, and then ends the process. */
export async function runPart(
  name: string,
  start: (context: PartContext) => Promise<Running & { metricsUrl?: string }>,
  stopMs?: number,
): Promise<never> {
  const log = createLog(name);
  const { url, metricsUrl, stopped } = await start({ signal: stopSignal(stopMs), log });
  log.info({ url, metricsUrl }, 'listening');
  await tellParent({ url, metricsUrl });
  // Thrown from here, it would be sent to a parent that no longer listens, as a failure to start.
  await stopped.catch((error: unknown) => {
    log.error({ err: error }, 'stopped by an error');
    process.exit(1);
  });
  process.exit(0);
}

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

/** Begins each line that says why a command failed or a part did not start. */
export const FAILURE_PREFIX = 'graphwarden: ';

const STOP_MS = 15_000;
const ORPHAN_STOP_MS = 3000;

/** Where a process says why it ends. */
export interface EndLog {
  info(words: string): void;
  error(details: { err?: unknown }, words: string): void;
}

/**
 * Aborts on SIGINT, SIGTERM or SIGHUP, or when the process that forked this one dies. From this call on,
 * the process does not end by itself without a line in `log`.
 */
export function stopSignal(log: EndLog, stopMs = STOP_MS): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  function fail(words: string, err?: unknown): never {
    log.error({ err }, words);
    process.exit(1);
  }
  function stop(why: string, ms: number): void {
    log.info(`stopping, as ${why}`);
    controller.abort();
    setTimeout(() => fail(`ended by force: not stopped ${ms / 1000} s after ${why}`), ms).unref();
  }
  const orphaned = (): void => stop('its parent process ended', ORPHAN_STOP_MS);

  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(name, () => stop(`it got ${name}`, stopMs));
  process.on('disconnect', orphaned);
  process.on('uncaughtException', (error) => fail('stopped by an error', error));
  process.on('beforeExit', () => fail('stopped by a bug: it waits for something that cannot come'));
  // The parent may have died while this process was loading.
  if (process.send && !process.connected) orphaned();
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
  const { url, metricsUrl, stopped } = await start({ signal: stopSignal(log, stopMs), log });
  log.info({ url, metricsUrl }, 'listening');
  await tellParent({ url, metricsUrl });
  // Thrown from here, it would be sent to a parent that no longer listens, as a failure to start.
  await stopped.catch((error: unknown) => {
    log.error({ err: error }, 'stopped by an error');
    process.exit(1);
  });
  log.info('stopped');
  process.exit(0);
}

import { pino } from 'pino';
import type { Logger } from 'pino';
import { UsageError } from './errors.ts';

export type Log = Logger;

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;

function logLevel(): string {
  const level = process.env.GRAPHWARDEN_LOG_LEVEL?.toLowerCase() || 'info';
  if (LOG_LEVELS.some((known) => known === level)) return level;
  throw new UsageError(`GRAPHWARDEN_LOG_LEVEL must be one of ${LOG_LEVELS.join(', ')}.`);
}

/** What may wait for a reader that has stalled. Later lines are dropped. */
const BACKLOG_BYTES = 4 * 2 ** 20;

const ignore = (): void => undefined;

/**
 * A reader that stalls or leaves costs lines, never the process. Pino's own destination would not do:
 * at exit it repeats a failed write for ever.
 */
export function writeLog(line: string): void {
  const { stderr } = process;
  if (!stderr.listeners('error').includes(ignore)) stderr.on('error', ignore);
  if (stderr.writableLength < BACKLOG_BYTES) stderr.write(line);
}

/** JSON lines on standard error, which leaves standard output to what a command answers. */
export function createLog(part: string): Log {
  return pino(
    {
      level: logLevel(),
      base: { part },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    { write: writeLog },
  );
}

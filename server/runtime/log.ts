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

/** JSON lines on standard error, which leaves standard output to what a command answers. */
export function createLog(part: string): Log {
  return pino(
    {
      level: logLevel(),
      base: { part },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    pino.destination(2),
  );
}

import { pino } from 'pino';
import type { Logger } from 'pino';

export type Log = Logger;

/** JSON lines on standard error, which leaves standard output to what a command answers. */
export function createLog(part: string): Log {
  return pino(
    {
      level: process.env.GRAPHWARDEN_LOG_LEVEL ?? 'info',
      base: { part },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    pino.destination(2),
  );
}

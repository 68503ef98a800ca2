import { z } from 'zod';
import type { GraphStatus } from './status.ts';

export const waitLevel = z.enum(['none', 'one', 'quorum', 'all']);
export type WaitLevel = z.infer<typeof waitLevel>;

export type WaitVerdict = 'met' | 'impossible' | 'open';

/** Whether a graph in this status meets the wait, cannot while a replica fails, or may yet. */
export function judgeWait(level: WaitLevel, status: GraphStatus): WaitVerdict {
  if (level === 'none') return 'met';
  if (status.state === 'PENDING' || status.state === 'DROPPING' || status.total === 0)
    return 'open';
  const needed = { one: 1, quorum: Math.floor(status.total / 2) + 1, all: status.total }[level];
  if (status.ready >= needed) return 'met';
  const failed = status.replicas.filter(({ counted, state }) => counted && state === 'FAILED');
  return status.total - failed.length < needed ? 'impossible' : 'open';
}

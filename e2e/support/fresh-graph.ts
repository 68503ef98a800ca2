import { randomBytes, randomUUID } from 'node:crypto';
import type { GraphRef } from '../../server/engines/engine.ts';

/** A name that no run has used: engines keep things under a dropped one. */
export function freshGraph(prefix: string): GraphRef {
  const name = `${prefix}_${randomBytes(4).toString('hex')}`;
  return { space: 'DEFAULT', name, uid: randomUUID(), origin: 'created', nameDroppedAt: null };
}

import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { timing } from '../contract/limits.ts';
import { asMessage } from '../contract/names.ts';
import { isRefusal, StorageLost } from '../engines/engine.ts';
import type { Admin, ServerInfo } from '../engines/engine.ts';
import { messageOf } from '../runtime/errors.ts';
import { pause } from '../runtime/pause.ts';

/** A stretch of time in which the server stayed up as one process, or stayed unusable. */
export interface Incarnation {
  id: string;
  info: ServerInfo | null;
  error: string | null;
  /** The server was seen to start again, so its caches began empty. */
  rebooted: boolean;
  /** The server has never answered this agent, and has refused it nothing. */
  starting: boolean;
  storageLost?: boolean;
}

const SECOND_LOOK_MS = 200;

/** Probes the server until `signal` aborts, and calls `onChange` with each new incarnation. */
export async function probeServer(
  describe: Admin['describe'],
  onChange: (incarnation: Incarnation) => void,
  signal: AbortSignal,
): Promise<void> {
  let current: Incarnation | undefined;
  let lastBoot: string | null = null;
  let failures = 0;
  let starting = true;
  while (!signal.aborted) {
    let next: Omit<Incarnation, 'id'> | undefined;
    try {
      const info = await describe(signal);
      failures = 0;
      starting = false;
      if (!isDeepStrictEqual(info, current?.info)) {
        next = {
          info,
          error: null,
          rebooted: lastBoot !== null && lastBoot !== info.bootId,
          starting,
        };
      }
      lastBoot = info.bootId;
    } catch (failure) {
      // One lost probe may be a closed connection or a long pause of the server.
      const certain = ++failures > 1 || isRefusal(failure);
      starting &&= !isRefusal(failure);
      const error = asMessage(messageOf(failure));
      if (certain && error !== current?.error)
        next = {
          info: null,
          error,
          rebooted: false,
          starting,
          storageLost: failure instanceof StorageLost,
        };
    }
    if (next && !signal.aborted) onChange((current = { id: randomUUID(), ...next }));
    await pause(failures === 1 ? SECOND_LOOK_MS : timing.heartbeatMs, signal);
  }
}

import type { Api } from '../client/api.ts';
import type { Log } from '../runtime/log.ts';

/** A gateway as the coordinators know it. */
export interface Member {
  id: string;
  cluster: string;
  api: Api;
  log: Log;
  /** Aborts when the requests that were open at a stop have had their time. */
  halt: AbortSignal;
}

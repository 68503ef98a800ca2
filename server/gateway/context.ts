import type { Api } from '../client/api.ts';
import type { Protocol } from '../engines/protocol.ts';
import type { Log } from '../runtime/log.ts';
import type { Meter } from './metrics/meter.ts';
import type { OpenRequests } from './queries/open-requests.ts';
import type { Admission } from './routing/admission.ts';
import type { Holds } from './routing/holds.ts';
import type { Router } from './routing/router.ts';
import type { Table } from './table/fence.ts';

/** A gateway as the coordinators know it. */
export interface Member {
  id: string;
  cluster: string;
  api: Api;
  log: Log;
  /** Aborts when the requests that were open at a stop have had their time. */
  halt: AbortSignal;
}

/** What the pieces of one front share. */
export interface Context extends Member {
  protocol: Protocol;
  mirror: Table;
  router: Router;
  holds: Holds;
  admission: Admission;
  requests: OpenRequests;
  /** A caller that takes none of a waiting answer for this long is cut off. */
  sendTimeoutMs: number;
  /** Counts the callers' requests. */
  meter: Meter;
}

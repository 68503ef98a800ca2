import type { Meter } from './metrics/meter.ts';
import type { OpenRequests } from './queries/open-requests.ts';
import type { Admission } from './routing/admission.ts';
import type { RoutingContext } from './routing/discovery.ts';

/** What the pieces of one front share. */
export interface Context extends RoutingContext {
  admission: Admission;
  requests: OpenRequests;
  /** A caller that takes none of a waiting answer for this long is cut off. */
  sendTimeoutMs: number;
  /** Counts the callers' requests. */
  meter: Meter;
}

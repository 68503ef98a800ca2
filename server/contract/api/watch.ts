import { z } from 'zod';
import { kind } from '../event.ts';
import type { Change, Event, EventSummary } from '../event.ts';
import type { IndexView } from '../indexes/status.ts';
import { clusterName, memberId, uid } from '../names.ts';
import type { Position, Vitals } from '../replica.ts';
import { API_ROOT } from './route.ts';

export const WATCH_PATH = `${API_ROOT}/watch`;

const flag = z.enum(['true', 'false']).transform((value) => value === 'true');

export const watchQuery = z.strictObject({
  /** Only this cluster. */
  cluster: clusterName.optional(),
  /** Only these kinds of entity, with commas between. */
  kinds: z
    .string()
    .transform((list) => list.split(','))
    .pipe(z.array(kind))
    // One spelling for each set, since watchers share their messages only when their filters are equal.
    .transform((kinds) => [...new Set(kinds)].sort())
    .optional(),
  /** The revision to resume from. */
  after: z
    .string()
    .regex(/^\d{1,15}$/)
    .transform(Number)
    .optional(),
  /** That position's `id`. */
  afterId: uid.optional(),
  /** False leaves a snapshot empty, for a client that reads what it shows from the API. */
  snapshot: flag.default(true),
  /** True sends digests in place of events, with no snapshot and no replay. */
  digest: flag.default(false),
  /** True also sends `vitals`. */
  vitals: flag.default(false),
  /** True also sends `indexes`. */
  indexes: flag.default(false),
  /** An agent names its replica, whose lease is cut short when this socket closes. */
  replica: memberId.optional(),
});
export type WatchQuery = z.infer<typeof watchQuery>;

/** What an event was about. In a digest, a null also stands for any. */
export type Touch = Pick<EventSummary, 'kind' | 'cluster' | 'graph' | 'space' | 'name' | 'replica'>;

export type WatchMessage =
  /** One part of the state at `position`. The last part is `done`, and the whole replaces what the client had. */
  | { type: 'snapshot'; position: Position; changes: Change[]; done: boolean }
  /** Whole commits, up to `position`. The first answer to a resume is one of these. */
  | { type: 'events'; position: Position; events: Event[] }
  /** Nothing that the client asked for has happened up to `position`. */
  | { type: 'heartbeat'; position: Position }
  /** What events have touched since the last digest. */
  | { type: 'digest'; touched: Touch[] }
  /** The last heartbeat of each replica and gateway, every second. */
  | { type: 'vitals'; vitals: Vitals[] }
  /** A reading of the search indexes. Those that it leaves out have not changed. */
  | { type: 'indexes'; at: string; indexes: IndexView[] };

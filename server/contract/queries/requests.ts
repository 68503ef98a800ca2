import { z } from 'zod';
import { limits } from '../limits.ts';
import { actor, memberId, text, timestamp, uid } from '../names.ts';
import { digestId, shape } from './guards.ts';
import { figures, tally } from './tally.ts';

/** Stands for the digests, graphs and callers that no longer fit. */
export const OTHER = 'other';
/** A request that takes this long is in the slow log. */
export const SLOW_MS = 1000;
/** A gateway reports its tallies this often. */
export const WINDOW_MS = 5000;

export const requestId = z
  .string()
  .regex(/^[\da-f]{8}-[\da-z]{1,12}$/, 'must be the id of an open request')
  .meta({ examples: ['0a1b2c3d-1'] });

const whose = z.object({
  graph: text(200).describe('As `space/name`. Empty if the request names no graph.'),
  caller: text(limits.callerLength).describe('The user, or else the address.'),
});
const request = whose.extend({ digest: digestId, shape, replica: memberId.nullable() });

export const openRequest = request.extend({
  id: requestId,
  ageMs: z.int(),
  state: z
    .enum(['waiting', 'running', 'abandoned'])
    .describe(
      '`waiting`: at the gateway. `abandoned`: it was stopped or its caller left, and the server is still at work.',
    ),
  stoppable: z
    .boolean()
    .describe('False for a create, a drop or a schema change, and once it is abandoned.'),
});
export type OpenRequest = z.infer<typeof openRequest>;

export const openRequestView = openRequest
  .extend({ gateway: memberId })
  .meta({ id: 'OpenRequest' });
export type OpenRequestView = z.infer<typeof openRequestView>;

const slowRequest = request.extend({
  at: timestamp.describe('When it ended.'),
  ms: z.int(),
  bytes: z.int(),
  status: z.int32().nullable().describe('What its caller heard. Null if that had left.'),
  stoppedBy: actor.nullable(),
});
export type SlowRequest = z.infer<typeof slowRequest>;

export const slowRequestView = slowRequest
  .extend({ id: z.int(), gateway: memberId })
  .meta({ id: 'SlowRequest' });
export type SlowRequestView = z.infer<typeof slowRequestView>;

export const digestTally = whose.extend({
  digest: digestId.or(z.literal(OTHER)),
  shape,
  ...tally.shape,
});
export type DigestTally = z.infer<typeof digestTally>;

export const digestView = digestTally
  .omit({ histogram: true })
  .extend({ ...figures.shape, blocked: z.boolean() })
  .meta({ id: 'Digest' });
export type DigestView = z.infer<typeof digestView>;

/** The requests that ended at one gateway in `WINDOW_MS`. */
export const queryWindow = z.object({
  id: uid.describe('A window that is sent twice in a row counts once.'),
  at: timestamp,
  digests: z.array(digestTally),
  replicas: z.array(tally.extend({ replica: memberId })),
  slow: z.array(slowRequest),
});
export type QueryWindow = z.infer<typeof queryWindow>;

export const stopOrder = z.object({ id: requestId, by: actor });
export type StopOrder = z.infer<typeof stopOrder>;

export const stopOutcome = z
  .enum(['notRun', 'ended', 'runsOn', 'finished'])
  .describe(
    '`notRun`: it had not reached a server. `ended`: the server was made to end it. `runsOn`: the engine has no way to. `finished`: it had just ended by itself.',
  );
export type StopOutcome = z.infer<typeof stopOutcome>;

export const STOP_WORDS: Record<StopOutcome, string> = {
  notRun: 'Stopped. It had not reached a server.',
  ended: 'Stopped. Its session was closed, which ends the work on the server.',
  runsOn:
    'Its caller was answered, but the server cannot be made to end it. It runs until its deadline, and counts as load until then.',
  finished: 'It had already ended.',
};

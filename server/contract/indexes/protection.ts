import { z } from 'zod';
import { timestamp } from '../names.ts';

/** A follower this far behind has stalled. */
export const STALLED_MS = 30_000;

const logGap = z.object({
  reason: z.enum([
    /** No indexer runs. */
    'followerAbsent',
    /** The log is read over 30 s late. `detail` has the last error. */
    'followerStalled',
    /** The cluster is only observed. This alone raises no alert. */
    'observed',
    /** A server has `tx.log-tx` off. */
    'logDisabled',
    /** `log.tx.ttl` is so short that entries expire before their last read. */
    'logExpires',
    /** A server has `storage.batch-loading` on, which skips the log. */
    'batchLoading',
    /** Reading the log needs private fields, and a server's version is untested. */
    'untestedVersion',
    /** A server's clock is over 10 s from the database's. */
    'clockSkew',
    /** A live server has never told this indexer how it logs. */
    'serverSilent',
    /** The index cannot safely be written. `detail` says why. */
    'indexRefused',
  ]),
  message: z.string().describe('What is wrong, and where.'),
  advice: z.string().describe('What to do.'),
  setting: z.string().nullable().describe("The engine's setting to change, with its right value."),
});
export type LogGap = z.infer<typeof logGap>;

export const unprotected = logGap.extend({
  since: timestamp,
  detail: z.string().nullable().describe("The follower's last error, or why the index is refused."),
});
export type Unprotected = z.infer<typeof unprotected>;

/** What the follower of a graph last recorded. */
export interface FollowerStatus {
  /** The log has been read up to here. Null until the first read. */
  readTo: string | null;
  /** The time since `readTo`; 0 while a quiet log is read on time. */
  lagMs: number | null;
  gap: LogGap | null;
  gapSince: string | null;
  error: string | null;
}

interface Followed {
  cluster: string;
  indexers: number;
  createdAt: string;
  refusal: string | null;
  refusedAt: string | null;
  follower: FollowerStatus | null;
}

/** Why a write that the engine loses would not be repaired, or null when it would. */
export function whyUnprotected(index: Followed): Unprotected | null {
  const { cluster, indexers, createdAt, refusal, follower } = index;
  if (refusal !== null)
    return {
      reason: 'indexRefused',
      message: 'Graphwarden cannot safely write to the index.',
      advice: 'Mend what the detail names. The index is then repaired by itself.',
      setting: null,
      since: index.refusedAt ?? createdAt,
      detail: refusal,
    };
  const since = follower?.readTo ?? createdAt;
  const detail = follower?.error ?? null;
  if (indexers && follower?.gap)
    return { ...follower.gap, since: follower.gapSince ?? since, detail };
  const lagMs = follower?.lagMs ?? null;
  if (!indexers || (lagMs === null && detail === null))
    return {
      reason: 'followerAbsent',
      message: "No indexer follows the graph's log.",
      advice: `Run an indexer for the cluster ${cluster}, with its --engine. It goes on from where the log was left.`,
      setting: null,
      since,
      detail: null,
    };
  if (lagMs !== null && lagMs < STALLED_MS) return null;
  return {
    reason: 'followerStalled',
    message:
      detail === null
        ? "The follower has fallen behind the graph's log."
        : "The follower cannot read the graph's log.",
    advice:
      detail === null
        ? 'If its lag is falling, wait. Otherwise look at the load on the servers and the indexers.'
        : 'Mend what the error names. The follower goes on by itself from where it stopped.',
    setting: null,
    since,
    detail,
  };
}

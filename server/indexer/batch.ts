import { pause } from '../runtime/pause.ts';
import type { Outcome } from '../search/backend.ts';
import { recordError } from '../store/index-work/catalog.ts';
import type { Claim } from '../store/index-work/claim.ts';
import { gaveWay, queueInBackground } from '../store/index-work/enqueue.ts';
import type { AnyIndex } from '../store/index-work/rows.ts';
import { acknowledge, askRecheck, bury, release, stillHeld } from '../store/index-work/settle.ts';
import type { Context } from './context.ts';
import type { BatchResult } from './pace.ts';

/** The part of a lease that reading and writing may take. The rest is for settling. */
const WORKING_SHARE = 0.8;

export interface Lease {
  claim: Claim;
  /** On `performance.now()`, just before the claim was sent. */
  takenAt: number;
}

/** Ends the claim on `elements`, waiting out the writers that have some locked. Says whether it ended all. */
async function settleAll(
  { sql, settings, signal }: Context,
  { claim, takenAt }: Lease,
  elements: string[],
  settle: (claim: Claim) => Promise<number>,
): Promise<boolean> {
  let unsettled = elements.length;
  for (let left = elements, tries = 0; left.length > 0; tries++) {
    const spans = tries === 0 && left.length === claim.elements.length ? claim.spans : undefined;
    unsettled -= await settle({ ...claim, elements: left, spans });
    if (unsettled === 0 || signal.aborted || performance.now() > takenAt + settings.leaseMs) break;
    await pause(Math.min(tries, 100), signal);
    left = await stillHeld(sql, { ...claim, elements: left });
  }
  return unsettled === 0;
}

/**
 * Others may have deleted these documents so long ago that the index has forgotten, and then our late
 * write has brought them back. So they are queued again, now that it has landed.
 */
async function requeue({ sql, metrics, signal }: Context, { id, elements }: Claim): Promise<void> {
  metrics.lostClaims.inc();
  for (;;) {
    try {
      return await queueInBackground(sql, id, elements);
    } catch (error) {
      if (!gaveWay(error) || signal.aborted) throw error;
    }
  }
}

/** Takes one claim through read, write and settle. What fails may be claimed again after `pauseMs`. */
export async function runBatch(
  context: Context,
  index: AnyIndex,
  lease: Lease,
  pauseMs: number,
): Promise<BatchResult> {
  const { sql, documents, metrics, settings, signal } = context;
  const { claim } = lease;
  const deadline = lease.takenAt + settings.leaseMs * WORKING_SHARE;
  const outcomes = await documents.write(index, claim, deadline, signal);

  const by: Record<Outcome['result'], string[]> = {
    done: [],
    retry: [],
    dead: [],
    missing: [],
    conflict: [],
  };
  const toRecheck: string[] = [];
  const reasons = new Map<string, string>();
  let error: string | undefined;
  outcomes.forEach((outcome, place) => {
    const element = claim.elements[place] ?? '';
    by[outcome.result].push(element);
    if (outcome.result === 'done' && outcome.recheck) toRecheck.push(element);
    if (outcome.result === 'dead') reasons.set(element, outcome.reason);
    if (outcome.result === 'retry') error ??= outcome.reason;
  });
  for (const [result, { length }] of Object.entries(by))
    if (length > 0) metrics.items.inc({ backend: index.backend, result }, length);

  if (by.missing.length > 0) await documents.missing(index, claim.build);
  const unwritten = [...by.missing, ...by.conflict, ...claim.elements.slice(outcomes.length)];
  const { recheckMs } = settings;
  if (toRecheck.length > 0) await askRecheck(sql, { ...claim, elements: toRecheck }, recheckMs);
  const settled = [
    await settleAll(context, lease, by.done, (part) => acknowledge(sql, part)),
    await settleAll(context, lease, by.dead, (part) => bury(sql, part, reasons)),
  ];
  // The error is recorded before the items are given back, or it could land after their success has cleared it.
  if (error !== undefined && !signal.aborted) await recordError(sql, index.id, error);
  settled.push(
    await settleAll(context, lease, by.retry, (part) => release(sql, part, { pauseMs, recheckMs })),
    await settleAll(context, lease, unwritten, (part) =>
      release(sql, part, { pauseMs: 0, recheckMs: null }),
    ),
  );
  if (settled.includes(false)) await requeue(context, claim);

  metrics.batchSeconds.observe(
    { backend: index.backend },
    (performance.now() - lease.takenAt) / 1000,
  );
  return {
    claimed: claim.elements.length,
    read: outcomes.length,
    answered: by.done.length + by.dead.length,
    failed: by.retry.length + by.missing.length,
    error,
  };
}

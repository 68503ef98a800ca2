import { graphPath } from '../../contract/names.ts';
import { isProblem, ProblemError } from '../../contract/api/problem.ts';
import type { Need } from '../../engines/protocol.ts';
import { messageOf } from '../../runtime/errors.ts';
import { pause } from '../../runtime/pause.ts';
import type { Context } from '../context.ts';
import type { Waiter } from '../routing/holds.ts';
import type { Upstream } from '../upstream/upstream.ts';
import { takeOperation } from './operation.ts';
import type { CallReport, ChangeRequest, Grant } from './operation.ts';

/** Long enough for a watch that has just dropped to come back. */
const RECONNECT_MS = 2000;
const AGAIN_MS = 250;

/** What came of sending a caller's call. Only one that is `unsent` is sent again. */
export type Sent<Answer> = { unsent: string } | (CallReport & { answer: Answer });

/** How one transport makes the call. */
export interface Transport<Answer> {
  port: Need['port'];
  /** Asks the engine first: a caller whom it rejects must reserve nothing and take nothing off routing. */
  check(): Promise<unknown>;
  send(upstream: Upstream): Promise<Sent<Answer>>;
}

export function notRun(why: string): ProblemError {
  return new ProblemError('unavailable', `${why} The change was not run: try again.`);
}

export async function requireCoordinator(
  { mirror, holds }: Context,
  waiter: Waiter,
): Promise<void> {
  const connected = (): true | undefined => mirror.health.connected || undefined;
  if (connected()) return;
  if (await holds.hold(waiter, (signal) => mirror.changed.until(connected, RECONNECT_MS, signal)))
    return;
  throw notRun('No coordinator can be reached, and creates, drops and schema writes need one.');
}

/** Holds a request until its operation is granted. An observed cluster grants none, and needs none. */
export async function awaitGrant(
  context: Context,
  waiter: Waiter,
  change: ChangeRequest,
): Promise<Grant | undefined> {
  const { holds } = context;
  const waitMs = holds.leftMs(waiter);
  if (waitMs === 0) throw notRun(`No leave to change ${graphPath(change.graph)} came in time.`);
  try {
    return await holds.hold(waiter, () => takeOperation(context, change, waitMs));
  } catch (error) {
    if (isProblem(error, 'observed')) return undefined;
    if (!isProblem(error)) throw notRun('The gateway is stopping.');
    // Passed on as it is, this would tell the caller that its own credentials are wrong.
    if ([401, 403, 429].includes(error.problem.status))
      throw notRun("The coordinator did not take the gateway's own token.");
    throw error.problem.status >= 500 ? notRun(error.problem.detail) : error;
  }
}

async function send<Answer>(
  { mirror, router }: Context,
  waiter: Waiter,
  transport: Transport<Answer>,
  grant: Grant,
): Promise<Sent<Answer>> {
  if (waiter.gone) return { unsent: 'the caller has gone' };
  const replica = mirror.state.replicas.get(grant.replica);
  const upstream = replica && router.upstreamOf(replica, transport.port);
  if (!upstream) return { unsent: 'its address is not known' };
  try {
    return await transport.send(upstream);
  } catch (error) {
    await grant.end({ outcome: 'unknown', error: messageOf(error) });
    throw error;
  }
}

/**
 * Runs a caller's own create, drop or schema write as an operation, and gives the engine's answer. A success is
 * given only once the operation is done. Undefined in an observed cluster, where it is a request like any other.
 */
export async function runChange<Answer>(
  context: Context,
  waiter: Waiter,
  change: ChangeRequest,
  transport: Transport<Answer>,
): Promise<{ answer: Answer; replica: string } | undefined> {
  const { holds } = context;
  await requireCoordinator(context, waiter);
  await transport.check();
  for (;;) {
    const grant = await awaitGrant(context, waiter, change);
    if (!grant) return undefined;
    const sent = await send(context, waiter, transport, grant);
    if ('answer' in sent) {
      const trouble = await grant.end(sent);
      // The engine's own refusal says more than whatever became of the cleaning up.
      if (trouble && sent.outcome === 'applied') throw trouble;
      return { answer: sent.answer, replica: grant.replica };
    }
    const stillOpen = await grant.end({ outcome: 'notRun', error: sent.unsent });
    await holds.hold(waiter, (signal) => pause(AGAIN_MS, signal));
    if (stillOpen || holds.leftMs(waiter) === 0)
      throw notRun(`The replica ${grant.replica} cannot be reached (${sent.unsent}).`);
  }
}

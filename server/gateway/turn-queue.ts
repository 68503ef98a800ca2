import { graphPath } from '../contract/names.ts';
import { isProblem, ProblemError } from '../contract/problem.ts';
import { pause } from '../runtime/pause.ts';
import type { Context } from './context.ts';
import type { Waiter } from './holds.ts';
import { takeTurn } from './turn.ts';
import type { Turn, TurnRequest } from './turn.ts';

/** Long enough for a watch that has just dropped to come back. */
const RECONNECT_MS = 2000;
const AGAIN_MS = 250;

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

/** Holds a request until it has the turn. An observed cluster grants none, and needs none. */
export async function waitForTurn(
  context: Context,
  waiter: Waiter,
  request: TurnRequest,
): Promise<Turn | 'observed'> {
  const { holds } = context;
  const waitMs = holds.leftMs(waiter);
  if (waitMs === 0) throw notRun(`No turn to change ${graphPath(request.graph)} came in time.`);
  try {
    return await holds.hold(waiter, () => takeTurn(context, request, waitMs));
  } catch (error) {
    if (isProblem(error, 'observed')) return 'observed';
    if (!isProblem(error)) throw notRun('The gateway is stopping.');
    // Passed on as it is, this would tell the caller that its own credentials are wrong.
    if ([401, 403, 429].includes(error.problem.status))
      throw notRun("The coordinator did not take the gateway's own token.");
    throw error.problem.status >= 500 ? notRun(error.problem.detail) : error;
  }
}

/** Ends a turn whose change could not be sent. It returns when the request may ask for another. */
export async function giveBack(
  { holds }: Context,
  waiter: Waiter,
  turn: Turn,
  reason: string,
): Promise<void> {
  await turn.end('notRun', reason);
  await holds.hold(waiter, (signal) => pause(AGAIN_MS, signal));
  if (holds.leftMs(waiter) === 0)
    throw notRun(`The replica ${turn.replica} cannot be reached (${reason}).`);
}

import { randomUUID } from 'node:crypto';
import { timing } from '../../contract/limits.ts';
import { asMessage, graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { isProblem, ProblemError } from '../../contract/api/problem.ts';
import type { RouteInput } from '../../contract/routes.ts';
import type { GraphConfig } from '../../contract/schema/spec.ts';
import { messageOf } from '../../runtime/errors.ts';
import { pause } from '../../runtime/pause.ts';
import type { Context } from '../context.ts';

const SETTLE_MS = 30_000;
const SETTLE_WHEN_HALTED_MS = 500;
const AGAIN_MS = 250;
const RENEW_MS = timing.operationLeaseMs / 4;
const UNHEARD = { outcome: 'notRun', error: 'The gateway never heard of its grant.' } as const;

export type CallReport = RouteInput<'endTurn'>['body'];

export interface ChangeRequest {
  graph: GraphName;
  kind: 'create' | 'schema' | 'drop';
  config?: GraphConfig | undefined;
  /** Equal for the changes that one call makes together, which must not wait for each other. */
  shared?: string;
}

/** An operation whose call this gateway may make. Whoever takes one must end it. */
export interface Grant {
  /** Where to send the call. */
  replica: string;
  /** Returns when the operation is done, or gives the reason why it is not. */
  end(report: CallReport): Promise<ProblemError | undefined>;
}

/** A coordinator that dies while it grants an operation leaves it open, so that one is ended and another asked for. */
async function ask(
  { api, id: gateway, cluster, halt: signal }: Context,
  { graph, kind, config, shared }: ChangeRequest,
  waitMs: number,
): Promise<{ id: string; replica: string }> {
  const deadline = performance.now() + waitMs;
  for (let again = false; ; again = true) {
    const id = randomUUID();
    const params = { cluster, ...graph };
    const timeout = `${Math.max(1, Math.ceil(deadline - performance.now()))}ms`;
    try {
      const body = {
        gateway,
        turn: id,
        kind: kind === 'create' ? 'prepare' : kind,
        config,
        shared,
      } as const;
      const { replica } = await api.takeTurn({ params, query: { timeout }, body, signal });
      return { id, replica };
    } catch (error) {
      if (!isProblem(error, 'unavailable')) throw error;
      const ended = await api
        .endTurn({ params: { ...params, turn: id }, body: UNHEARD, deadlineMs: RENEW_MS, signal })
        .catch(() => undefined);
      if (!ended || again || performance.now() >= deadline) throw error;
    }
  }
}

async function report(
  { api, cluster, halt }: Context,
  graph: GraphName,
  id: string,
  { outcome, error }: CallReport,
): Promise<void> {
  const deadline = performance.now() + SETTLE_MS;
  for (;;) {
    const halted = halt.aborted;
    const leftMs = Math.max(AGAIN_MS, Math.ceil(deadline - performance.now()));
    try {
      await api.endTurn({
        params: { cluster, ...graph, turn: id },
        query: { timeout: `${halted ? SETTLE_WHEN_HALTED_MS : leftMs}ms` },
        body: { outcome, error: error ? asMessage(error) : undefined },
        ...(halted ? { deadlineMs: 2 * SETTLE_WHEN_HALTED_MS } : { signal: halt }),
      });
      return;
    } catch (failure) {
      const unheard = isProblem(failure, 'unavailable') || !isProblem(failure);
      if (!unheard || halted || leftMs === AGAIN_MS) throw failure;
      await pause(AGAIN_MS, halt);
    }
  }
}

/** A caller's leaving does not abort it: an operation that was granted unseen would stay open until its lease ended. */
export async function takeOperation(
  context: Context,
  change: ChangeRequest,
  waitMs: number,
): Promise<Grant> {
  const { api, cluster, halt, log } = context;
  const { id, replica } = await ask(context, change, waitMs);
  // If the lease ends all the same, the report's answer says what became of the operation.
  const renew = (): void =>
    void api
      .renewOperation({ params: { cluster, id }, deadlineMs: RENEW_MS, signal: halt })
      .catch(() => undefined);
  const renewing = setInterval(renew, RENEW_MS).unref();

  async function end(ending: CallReport): Promise<ProblemError | undefined> {
    clearInterval(renewing);
    try {
      await report(context, change.graph, id, ending);
      return undefined;
    } catch (failure) {
      if (isProblem(failure, 'engine-refused')) return failure;
      const reason = messageOf(failure);
      const { kind, graph } = change;
      log.warn(
        { operation: id, graph: graphPath(graph), kind, outcome: ending.outcome, reason },
        'A change is not confirmed.',
      );
      // The change may have run, so this must not be a status that invites a blind retry.
      return new ProblemError(
        isProblem(failure, 'replica-failed') ? 'replica-failed' : 'timeout',
        `The change was applied, but is not confirmed on every replica: ${reason}`,
      );
    }
  }
  return { replica, end };
}

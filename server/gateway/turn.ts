import { randomUUID } from 'node:crypto';
import { asMessage, graphPath } from '../contract/names.ts';
import type { GraphName } from '../contract/names.ts';
import { isProblem, ProblemError } from '../contract/problem.ts';
import type { RouteInput } from '../contract/routes.ts';
import type { GraphConfig } from '../contract/spec.ts';
import { messageOf } from '../runtime/errors.ts';
import { pause } from '../runtime/pause.ts';
import type { Context } from './context.ts';

const SETTLE_MS = 30_000;
const SETTLE_WHEN_HALTED_MS = 500;
const AGAIN_MS = 250;
const RENOUNCE_MS = 5000;
const UNHEARD = { outcome: 'notRun', error: 'The gateway never heard of its turn.' } as const;

export type Outcome = RouteInput<'endTurn'>['body']['outcome'];

export interface TurnRequest {
  graph: GraphName;
  kind: 'prepare' | 'schema' | 'drop';
  config?: GraphConfig;
}

/** The coordinator's leave to change one graph. Whoever takes one must end it. */
export interface Turn {
  /** Where to send the call. */
  replica: string;
  /** Returns when the effect holds on every replica or is undone, or gives the reason why not. */
  end(outcome: Outcome, error?: string): Promise<ProblemError | undefined>;
}

/** A coordinator that dies while it grants a turn leaves it open, so that one is ended and another asked for. */
async function ask(
  { api, id: gateway, cluster, halt: signal }: Context,
  { graph, kind, config }: TurnRequest,
  waitMs: number,
): Promise<{ turn: string; replica: string }> {
  const deadline = performance.now() + waitMs;
  for (let again = false; ; again = true) {
    const turn = randomUUID();
    const params = { cluster, ...graph };
    const timeout = `${Math.max(1, Math.ceil(deadline - performance.now()))}ms`;
    try {
      const body = { gateway, turn, kind, config };
      const { replica } = await api.takeTurn({ params, query: { timeout }, body, signal });
      return { turn, replica };
    } catch (error) {
      if (!isProblem(error, 'unavailable')) throw error;
      const ended = await api
        .endTurn({ params: { ...params, turn }, body: UNHEARD, deadlineMs: RENOUNCE_MS, signal })
        .catch(() => undefined);
      if (!ended || again || performance.now() >= deadline) throw error;
    }
  }
}

/** A caller's leaving does not abort it: a turn that was granted unseen would stay open until it expired. */
export async function takeTurn(
  context: Context,
  request: TurnRequest,
  waitMs: number,
): Promise<Turn> {
  const { api, cluster, halt, log } = context;
  const { graph, kind } = request;
  const { turn, replica } = await ask(context, request, waitMs);

  async function report(outcome: Outcome, error: string | undefined): Promise<void> {
    const deadline = performance.now() + SETTLE_MS;
    for (;;) {
      const halted = halt.aborted;
      const leftMs = Math.max(AGAIN_MS, Math.ceil(deadline - performance.now()));
      try {
        await api.endTurn({
          params: { cluster, ...graph, turn },
          query: { timeout: `${halted ? SETTLE_WHEN_HALTED_MS : leftMs}ms` },
          body: { outcome, error: error && asMessage(error) },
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

  return {
    replica,
    end: (outcome, error) =>
      report(outcome, error).then(
        () => undefined,
        (failure: unknown) => {
          if (isProblem(failure, 'engine-refused')) return failure;
          const reason = messageOf(failure);
          log.warn(
            { graph: graphPath(graph), kind, outcome, reason },
            'A change is not confirmed.',
          );
          // The change may have run, so this must not be a status that invites a blind retry.
          return new ProblemError(
            isProblem(failure, 'replica-failed') ? 'replica-failed' : 'timeout',
            `The change was applied, but is not confirmed on every replica: ${reason}`,
          );
        },
      ),
  };
}

import { asMessage, graphPath } from '../contract/names.ts';
import { messageOf } from '../runtime/errors.ts';
import type { Parts } from './parts.ts';

const PATIENCE_MS = 60_000;

/**
 * Waits for this replica's turn in a detach, and undoes our changes to its server. Replicas take turns, as
 * removing what only a cache still holds can put it back in storage for a moment.
 */
export async function unmarkWhenNext(
  { api, admin, mirror, session }: Parts,
  signal: AbortSignal,
): Promise<void> {
  const { params } = session;
  const whenNext = (): string | undefined => {
    const detachment = mirror.state.cluster?.detachment;
    return detachment?.marked[0] === params.replica ? detachment.id : undefined;
  };
  const detachment = await mirror.changed.until(whenNext, PATIENCE_MS, signal);
  const incarnation = session.membership?.incarnation;
  if (detachment === undefined || incarnation === undefined) return;

  let error: string | null = null;
  for (const graph of [...mirror.state.graphs.values()]) {
    if (whenNext() !== detachment) return;
    await admin.unmark?.(graph, signal).catch((failure: unknown) => {
      error ??= asMessage(`${graphPath(graph)}: ${messageOf(failure)}`);
    });
  }
  await api.reportUnmarked({ params, body: { incarnation, detachment, error }, signal });
}

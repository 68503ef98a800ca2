import { CLOSING_MS } from '../contract/instance.ts';
import type { Closing, ClosingOutcome } from '../contract/instance.ts';
import { asMessage } from '../contract/names.ts';
import { isRefusal } from '../engines/engine.ts';
import type { Admin } from '../engines/engine.ts';
import { messageOf } from '../runtime/errors.ts';
import { withDeadline } from '../runtime/pause.ts';
import type { Parts } from './parts.ts';

const IDLE_MS = 60_000;

async function close(admin: Admin, ids: string[], signal: AbortSignal): Promise<ClosingOutcome> {
  if (!admin.closeInstances)
    return { closed: [], error: 'This engine has no instances to close.', refused: true };
  try {
    return { closed: await admin.closeInstances(ids, signal), error: null, refused: false };
  } catch (error) {
    return { closed: [], error: asMessage(messageOf(error)), refused: isRefusal(error) };
  }
}

/** Gives a step that waits for a request to close instances, carries it out once, and reports until it is heard. */
export function closer({
  api,
  admin,
  mirror,
  session,
}: Parts): (signal: AbortSignal) => Promise<void> {
  let last: { id: string; outcome: ClosingOutcome; reported: boolean } | undefined;

  function open(): Closing | undefined {
    const closing = mirror.state.replicas.get(session.params.replica)?.closing;
    const ours =
      closing?.outcome === null && closing.incarnation === session.membership?.incarnation;
    return ours && !(last?.id === closing.id && last.reported) ? closing : undefined;
  }

  return async (signal) => {
    const closing = await mirror.changed.until(open, IDLE_MS, signal);
    if (!closing) return;
    const { id, incarnation, instances } = closing;
    if (last?.id !== id) {
      const outcome = await withDeadline(CLOSING_MS, signal, (within) =>
        close(admin, instances, within),
      );
      last = { id, outcome, reported: false };
    }
    const body = { incarnation, closing: id, outcome: last.outcome };
    await api.reportClosing({ params: session.params, body, signal });
    last.reported = true;
  };
}

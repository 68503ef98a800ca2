import { CLOSING_MS } from './contract.ts';
import type { Closing, ClosingOutcome } from './contract.ts';
import { asMessage } from '../../../contract/names.ts';
import { isRefusal } from '../../engine.ts';
import type { AgentLink } from '../../engine.ts';
import { messageOf } from '../../../runtime/errors.ts';
import { withDeadline } from '../../../runtime/pause.ts';

const IDLE_MS = 60_000;

/** Closes instances and gives their ids. It refuses all if one may be alive. */
type Close = (ids: string[], signal: AbortSignal) => Promise<string[]>;

async function outcomeOf(closed: Promise<string[]>): Promise<ClosingOutcome> {
  try {
    return { closed: await closed, error: null, refused: false };
  } catch (error) {
    return { closed: [], error: asMessage(messageOf(error)), refused: isRefusal(error) };
  }
}

/** Gives a step that waits for a request to close instances, carries it out once, and reports until it is heard. */
export function closer(
  { api, mirror, session }: AgentLink,
  close: Close,
): (signal: AbortSignal) => Promise<void> {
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
        outcomeOf(close(instances, within)),
      );
      last = { id, outcome, reported: false };
    }
    const body = { incarnation, closing: id, outcome: last.outcome };
    await api.reportClosing({ params: session.params, body, signal });
    last.reported = true;
  };
}

import type { Api } from '../../client/api.ts';
import { Watch } from '../../client/watch.ts';
import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import type { BindingState } from '../../contract/state/status.ts';
import type { GraphRow } from '../../contract/state/views.ts';
import { coalesce } from '../../runtime/coalesce.ts';
import { LiveLines, printable, table } from '../terminal.ts';
import { readToken } from '../token-flags.ts';
import type { ConsoleFlags } from './console.ts';

const MARKS: Record<BindingState, string> = {
  READY: '✓',
  LOADING: '…',
  STALE: '!',
  FAILED: '✗',
  LOST: '✗',
  UNKNOWN: '?',
};

export function statusLines(graph: GraphRow): string[] {
  const { state, ready, total, error, replicas } = graph.status;
  const head = `${graphPath(graph)} is ${state}: ready on ${ready} of ${total}, at generation ${graph.generation}`;
  const rows = replicas.map(({ id, state, counted, error }) => [
    `  ${MARKS[state]} ${id}`,
    state + (counted ? '' : ' (left out)'),
    error ?? '',
  ]);
  const ownError = error !== null && !replicas.some(({ state }) => state === 'FAILED');
  return [head, ...(ownError ? [`  ${printable(error)}`] : []), ...table(rows)];
}

/** On a terminal, shows the graph's last step and each replica while `call` is under way. */
export async function withProgress<T>(
  api: Api,
  flags: ConsoleFlags,
  params: GraphName & { cluster: string },
  call: () => Promise<T>,
): Promise<T> {
  if (!process.stderr.isTTY || flags.json) return call();
  const { connectWith } = await import('../../client/node-socket.ts');
  const finished = new AbortController();
  const { signal } = finished;
  const display = new LiveLines();
  let step = `Waiting for ${graphPath(params)}.`;

  const redraw = coalesce(async () => {
    // The graph may not exist yet or any more, and the call itself reports what goes wrong.
    const graph = await api.getGraph({ params, signal }).catch(() => undefined);
    if (!signal.aborted) display.draw([printable(step), ...(graph ? statusLines(graph) : [])]);
  });
  new Watch(
    {
      urls: flags.coordinator,
      cluster: params.cluster,
      snapshot: false,
      connect: connectWith(readToken(flags)),
      onReconnect: () => void redraw(),
      onEvents(events) {
        const ours = events.findLast(
          (event) =>
            event.kind === 'replica' ||
            (event.name === params.name && event.space === params.space),
        );
        if (!ours) return;
        step = ours.message;
        void redraw();
      },
    },
    signal,
  );
  return call().finally(() => {
    finished.abort();
    display.draw([]);
  });
}

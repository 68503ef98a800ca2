import type { Graph } from '../contract/graph.ts';
import { graphPath } from '../contract/names.ts';
import { messageOf } from '../runtime/errors.ts';
import { KeyedQueue } from '../runtime/keyed-queue.ts';
import type { Parts } from './parts.ts';

/** Answers a plan's question for a graph's size, if this is the first live replica. A plan can do without. */
export class Sizer {
  readonly #queue: KeyedQueue;

  constructor({ api, admin, mirror, session, log }: Parts, signal: AbortSignal) {
    async function measure(uid: string): Promise<undefined> {
      const graph = mirror.state.graphs.get(uid);
      const first = mirror.state.replicaList().find(({ presence }) => presence === 'live');
      if (graph?.size?.found !== null || first?.id !== session.params.replica) return;
      try {
        const size = await admin.measure(graph, signal);
        await api.reportSize({ params: session.params, body: { graph: uid, size }, signal });
      } catch (error) {
        log.warn(
          { graph: graphPath(graph) },
          `its size stays unknown to a plan: ${messageOf(error)}`,
        );
      }
    }
    this.#queue = new KeyedQueue(measure, { concurrency: 1, slowMs: 5000 }, signal);
  }

  wake({ uid }: Graph): void {
    this.#queue.add(uid);
  }
}

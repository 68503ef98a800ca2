import type { GraphName } from '../../../contract/names.ts';
import { pause, withDeadline } from '../../../runtime/pause.ts';
import { EngineError, StorageLost } from '../../engine.ts';
import type { GraphRef } from '../../engine.ts';
import { ErrorAnswer, isAbsent } from '../client/failures.ts';
import type { Server } from '../client/server.ts';
import { BELIEVED_MS } from '../requests/late-writes.ts';
import { SCRIPTS } from '../scripts/scripts.ts';
import { readSeveral, scan } from './connections.ts';

/** A store that is only slow gives no wrong answers, so the probe does not wait for it. */
const WAIT_MS = 300;
/** In a longer time between two probes, a store can restart unseen. */
const UNSEEN_MS = 4000;
/** A scan that seems to work may be one of the wrong ones. */
const SCANS_TO_RECOVER = 8;
const STORE_LOST = /StatusRuntimeException: UNAVAILABLE/;

const LOST =
  'It cannot reach a store, and would answer some scans with too little. Start the store.';
const UNSEEN = `It went unwatched for over ${UNSEEN_MS / 1000} s, in which a store may have restarted. Its graphs are proven again.`;

/**
 * While a store is down, some scans end as if they had found all there is: KvPageScanner.onError closes its buffer
 * before it sets the error. Nothing in such an answer shows that, so the server must get no requests meanwhile.
 *
 * A store that restarts answers reads while it still replays its log. It replays drops too, after which its scans skip
 * each partition of a newer graph of the same name until that partition is written to. So after any time in which a
 * store may have restarted, a graph is proven only when each of its partitions has made a write.
 *
 * The sandbox breaks a connection that a script is the first to use. So REST, which has no sandbox, keeps them open.
 */
export class StoreWatch {
  readonly #server: Server;
  /** One that the server has open. */
  #graph: GraphName | undefined;
  /** The uids of the graphs that need no write. */
  #caughtUp = new Set<string>();
  #probedAt = performance.now();
  #lost = false;
  #looking: Promise<void> | undefined;

  constructor(server: Server) {
    this.#server = server;
  }

  /** For the probe. Its failure makes the agent prove every graph again. */
  async requireStores(signal: AbortSignal): Promise<void> {
    const unseen = this.#caughtUp.size > 0 && performance.now() - this.#probedAt > UNSEEN_MS;
    this.#looking ??= this.#look(signal).finally(() => (this.#looking = undefined));
    await Promise.race([this.#looking, pause(WAIT_MS, signal)]);
    this.#probedAt = performance.now();
    if (!this.#lost && !unseen) return;
    this.#caughtUp = new Set();
    throw this.#lost ? new StorageLost(LOST) : new EngineError('refused', UNSEEN);
  }

  /** For each proof of a graph that the server has open. */
  async catchUp(graph: GraphRef, signal: AbortSignal): Promise<void> {
    this.#graph ??= graph;
    // A write that began before a fault counts for nothing after it.
    const caughtUp = this.#caughtUp;
    if (caughtUp.has(graph.uid) || graph.settings?.observe !== false || !this.#server.tested)
      return;
    const isFirstOfName = graph.origin === 'created' && !graph.wasReady && !graph.nameDroppedAt;
    if (!isFirstOfName) {
      await withDeadline(BELIEVED_MS, signal, (deadline) =>
        this.#server.gremlin.run(SCRIPTS.catchUp, { graph }, deadline),
      ).catch((cause: unknown) => {
        if (cause instanceof ErrorAnswer) throw cause;
        const words = 'One of its partitions made no write. If this lasts, restart the store.';
        throw new EngineError('unavailable', words, { cause });
      });
    }
    caughtUp.add(graph.uid);
  }

  forget({ uid }: GraphRef): void {
    this.#caughtUp.delete(uid);
  }

  async #look(signal: AbortSignal): Promise<void> {
    const graph = this.#graph;
    try {
      for (let left = this.#lost ? SCANS_TO_RECOVER : 2; left > 0 && graph; left--)
        await scan(this.#server, graph, signal);
      if (graph) await readSeveral(this.#server, graph, signal);
      this.#lost = false;
    } catch (error) {
      if (isAbsent(error)) this.#graph = undefined;
      // Any other failure is for the proofs to report.
      if (error instanceof ErrorAnswer) this.#lost = STORE_LOST.test(error.message);
    }
  }
}

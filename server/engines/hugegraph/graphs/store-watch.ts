import type { GraphName } from '../../../contract/names.ts';
import { pause } from '../../../runtime/pause.ts';
import { EngineError, isRefusal } from '../../engine.ts';
import { ErrorAnswer, isAbsent, isUnbound } from '../client/failures.ts';
import { graphRoute } from '../client/server.ts';
import type { Server } from '../client/server.ts';
import { lateWrite } from '../requests/late-writes.ts';
import { SCRIPTS } from '../scripts/scripts.ts';

/** A store that is only slow gives no wrong answers, so the probe does not wait for it. */
const WAIT_MS = 300;
/** It does wait for one that may be behind. */
const CATCH_UP_MS = 3000;
/** In a longer time between two probes, a store can restart unseen. */
const UNSEEN_MS = 4000;
/** A scan that seems to work may be one of the wrong ones. */
const SCANS_TO_RECOVER = 8;
const STORE_LOST = /StatusRuntimeException: UNAVAILABLE/;

const BROKEN = /Panic! This is a bug|Not allowed to access .* via Gremlin/;
/** Enough ids that each store has one. */
const SOME_IDS = Array.from({ length: 16 }, (_, n) => `ids=%22graphwarden-${n}%22`).join('&');

const WORDS = {
  lost: 'It cannot reach a store, and would answer some scans with too little. Start the store.',
  behind:
    'A store takes no writes, and may lack recent ones while it replays its log. If this lasts, restart the store.',
  broken:
    "HugeGraph's sandbox has broken one of its connections to a store, and reads of several elements fail. Restart the server.",
};

/**
 * While a store is down, some scans end as if they had found all there is: KvPageScanner.onError closes its buffer
 * before it sets the error. Nothing in such an answer shows that, so the server must get no requests meanwhile.
 *
 * A store that restarts answers reads while it still replays its log, without the latest writes. So after any time in
 * which one may have restarted, the server gets no requests until every partition has made a write.
 *
 * Reads of several ids have a connection of their own. If a script is the first to use it, the sandbox may refuse to
 * open it, and gRPC then gives it up for good. So REST, which has no sandbox, keeps it open.
 */
export class StoreWatch {
  /** One that the server has open. */
  graph: GraphName | undefined;
  mayWrite = false;
  readonly #server: Server;
  #caughtUp = false;
  #probedAt = 0;
  #fault: keyof typeof WORDS | undefined;
  #looking: Promise<void> | undefined;

  constructor(server: Server) {
    this.#server = server;
  }

  async requireStores(signal: AbortSignal): Promise<void> {
    if (performance.now() - this.#probedAt > UNSEEN_MS) this.#caughtUp = false;
    this.#looking ??= this.#look(signal)
      .then(() => this.#catchUp(signal))
      .finally(() => (this.#looking = undefined));
    const wasBehind = this.#behind;
    await Promise.race([this.#looking, pause(wasBehind ? CATCH_UP_MS : WAIT_MS, signal)]);
    this.#probedAt = performance.now();
    const fault = this.#fault ?? (wasBehind && this.#behind && 'behind');
    if (fault) throw new EngineError('refused', WORDS[fault]);
  }

  get #behind(): boolean {
    return !this.#caughtUp && this.graph !== undefined && this.mayWrite && this.#server.tested;
  }

  async #catchUp(signal: AbortSignal): Promise<void> {
    const { graph } = this;
    if (!graph || !this.#behind || this.#fault) return;
    const began = performance.now();
    try {
      await this.#server.gremlin.run(SCRIPTS.catchUp, { graph }, signal);
    } catch (error) {
      if (isUnbound(error)) this.graph = undefined;
      // A server that refuses the script must not be kept out for good.
      if (isUnbound(error) || !isRefusal(error)) return;
    }
    this.#caughtUp = !lateWrite(performance.now() - began);
  }

  async #look(signal: AbortSignal): Promise<void> {
    try {
      for (let left = this.#fault ? SCANS_TO_RECOVER : 2; left > 0 && this.graph; left--)
        await this.#server.touch(`${graphRoute(this.graph)}/graph/vertices?limit=1`, signal);
      if (this.graph)
        await this.#server.touch(
          `${graphRoute(this.graph)}/traversers/vertices?${SOME_IDS}`,
          signal,
        );
      this.#fault = undefined;
    } catch (error) {
      if (isAbsent(error)) this.graph = undefined;
      // Any other failure is for the proofs to report.
      if (error instanceof ErrorAnswer)
        this.#fault = BROKEN.test(error.message)
          ? 'broken'
          : STORE_LOST.test(error.message)
            ? 'lost'
            : undefined;
      if (this.#fault === 'lost') this.#caughtUp = false;
    }
  }
}

import type { GraphName } from '../../../contract/names.ts';
import { pause } from '../../../runtime/pause.ts';
import { EngineError } from '../../engine.ts';
import { ErrorAnswer, isAbsent } from '../client/failures.ts';
import { graphRoute } from '../client/server.ts';
import type { Server } from '../client/server.ts';

/** A store that is only slow gives no wrong answers, so the probe does not wait for it. */
const WAIT_MS = 300;
/** A scan that seems to work may be one of the wrong ones. */
const SCANS_TO_RECOVER = 8;
const STORE_LOST = /StatusRuntimeException: UNAVAILABLE/;

/**
 * While a store is down, some scans end as if they had found all there is: KvPageScanner.onError closes its buffer
 * before it sets the error. Nothing in such an answer shows that, so the server must get no requests meanwhile.
 */
export class StoreWatch {
  /** One that the server has open. */
  graph: GraphName | undefined;
  readonly #server: Server;
  #lost = false;
  #looking: Promise<void> | undefined;

  constructor(server: Server) {
    this.#server = server;
  }

  async requireStores(signal: AbortSignal): Promise<void> {
    this.#looking ??= this.#look(signal).finally(() => (this.#looking = undefined));
    await Promise.race([this.#looking, pause(WAIT_MS, signal)]);
    if (this.#lost)
      throw new EngineError(
        'refused',
        'It cannot reach a store, and would answer some scans with too little. Start the store.',
      );
  }

  async #look(signal: AbortSignal): Promise<void> {
    try {
      for (let left = this.#lost ? SCANS_TO_RECOVER : 2; left > 0 && this.graph; left--)
        await this.#server.touch(`${graphRoute(this.graph)}/graph/vertices?limit=1`, signal);
      this.#lost = false;
    } catch (error) {
      if (isAbsent(error)) this.graph = undefined;
      // Any other failure is for the proofs to report.
      if (error instanceof ErrorAnswer) this.#lost = STORE_LOST.test(error.message);
    }
  }
}

import { z } from 'zod';
import { messageOf } from '../../../runtime/errors.ts';
import { pause, withDeadline } from '../../../runtime/pause.ts';
import { EngineError } from '../../engine.ts';
import type { Connection } from './connection.ts';
import { scriptCall } from './script-call.ts';
import { BUSY_MS } from './server.ts';
import type { Server } from './server.ts';

const ANSWER_MS = 10_000;

const run = z.object({ version: z.string(), bootId: z.string() });
type Run = z.infer<typeof run>;
const FILES = ['instances/process', 'graphs/describe'];
const askPool = scriptCall<null, Run>(FILES, run, { pooled: true });
const askSession = scriptCall<null, Run>(FILES, run, { pooled: false });

/** Tells a server that is lost from one that is busy. While a connection to it answers, it is the same process. */
export class Pulse {
  readonly #server: Server;
  #known: { run: Run; connection: Connection } | undefined;
  #asking: { run: Promise<Run>; since: number } | undefined;

  constructor(server: Server) {
    this.#server = server;
  }

  async take(signal: AbortSignal): Promise<Run> {
    const known = this.#known?.connection.open ? this.#known : undefined;
    const connection =
      known?.connection ??
      (await withDeadline(ANSWER_MS, signal, (within) => this.#server.connect(within)));
    try {
      const pooled = this.#ask(signal, !known);
      const run =
        known?.run ??
        (await Promise.race([pooled, pause(BUSY_MS, signal)])) ??
        (await this.#askWhileBusy(pooled, signal));
      await withDeadline(ANSWER_MS, signal, (within) => connection.knock(within));
      this.#known = { run, connection };
      return run;
    } catch (error) {
      connection.close();
      throw error instanceof EngineError
        ? error
        : new EngineError('unavailable', `${this.#server.url}: ${messageOf(error)}`);
    }
  }

  #askWhileBusy(pooled: Promise<Run>, signal: AbortSignal): Promise<Run> {
    this.#server.busy = true;
    return Promise.race([pooled, askSession(this.#server, null, signal)]);
  }

  /** Keeps one script in line for the server's threads. One that was sent `anew` cannot be an earlier process's. */
  #ask(signal: AbortSignal, anew: boolean): Promise<Run> {
    if (this.#asking && !anew) {
      this.#server.busy ||= performance.now() - this.#asking.since > BUSY_MS;
      return this.#asking.run;
    }
    const asking = { run: askPool(this.#server, null, signal), since: performance.now() };
    const end = (answered: boolean): void => {
      if (this.#asking !== asking) return;
      this.#asking = undefined;
      if (answered) this.#server.busy = performance.now() - asking.since > BUSY_MS;
    };
    asking.run.then(
      () => end(true),
      () => end(false),
    );
    this.#asking = asking;
    return asking.run;
  }
}

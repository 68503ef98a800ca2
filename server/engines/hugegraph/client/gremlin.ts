import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { GraphName } from '../../../contract/names.ts';
import { unboundWords } from '../../../gremlin/aliases.ts';
import { withDeadline } from '../../../runtime/pause.ts';
import { EngineError } from '../../engine.ts';
import { SCRIPTS } from '../scripts/scripts.ts';
import { forGremlinPort, needsGremlinPort, NOT_OVER_REST } from './basic.ts';
import { ErrorAnswer, isStray, succeeds } from './failures.ts';
import type { Call } from './call.ts';
import { bindingName } from '../words.ts';

const PORT_PATIENCE_MS = 2000;
const CROSSED_ATTEMPTS = 4;

const answer = z.object({ result: z.object({ data: z.array(z.unknown()) }) });
const framed = z.object({
  nonce: z.string(),
  unbound: z.boolean().optional(),
  value: z.unknown().optional(),
});

export interface Subject {
  graph?: GraphName;
  bindings?: Record<string, unknown>;
}

type Send = <T>(call: Call, shape: z.ZodType<T>, signal: AbortSignal) => Promise<T>;

/** What came back was someone else's, so it is never quoted. */
export class CrossedAnswer extends EngineError {}

/** Runs our scripts on one server: on its Gremlin port where that can be reached, or else through REST. */
export class Gremlin {
  hasPort = false;
  readonly #restUrl: string;
  readonly #portUrl: string | null;
  readonly #authorization: string | undefined;
  readonly #send: Send;

  constructor(
    restUrl: string,
    portUrl: string | null,
    authorization: string | undefined,
    send: Send,
  ) {
    this.#restUrl = restUrl;
    this.#portUrl = portUrl && new URL(portUrl).origin;
    this.#authorization = authorization;
    this.#send = send;
  }

  /** It never opens a graph. */
  async run(script: string, subject: Subject, signal: AbortSignal): Promise<unknown> {
    if (this.hasPort) return this.#run('port', script, subject, signal);
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.overRest(script, subject, signal);
      } catch (error) {
        if (!(error instanceof CrossedAnswer) || attempt === CROSSED_ATTEMPTS) throw error;
        await this.closeConnection(signal);
      }
    }
  }

  async overRest(script: string, subject: Subject, signal: AbortSignal): Promise<unknown> {
    try {
      return await this.#run('rest', script, subject, signal);
    } catch (error) {
      const refused = error instanceof ErrorAnswer && error.status === 401;
      if (!refused || !needsGremlinPort(this.#authorization)) throw error;
      throw new EngineError('refused', NOT_OVER_REST);
    }
  }

  /**
   * Makes REST drop the connection to the Gremlin port that it used last. That port closes one on which credentials
   * cannot be decoded, and REST itself skips a stray dot.
   */
  async closeConnection(signal: AbortSignal): Promise<void> {
    const authorization = this.#authorization?.replace(' ', ' .');
    const call = {
      method: 'POST',
      path: '/gremlin',
      body: { gremlin: '1' },
      writes: false,
    } as const;
    // The first call reads the answer that was left over, and the second the refusal.
    for (let calls = 0; calls < 2; calls++) {
      await succeeds(
        this.#send({ ...call, origin: this.#restUrl, authorization }, z.unknown(), signal),
        (error) => error instanceof ErrorAnswer,
      );
    }
  }

  /** Sets `hasPort`, and gives it. */
  async findPort(signal: AbortSignal): Promise<boolean> {
    const asked = (deadline: AbortSignal): Promise<unknown> =>
      this.#run('port', SCRIPTS.nothing, {}, deadline);
    this.hasPort =
      this.#portUrl !== null &&
      (await succeeds(
        withDeadline(PORT_PATIENCE_MS, signal, asked),
        (error) => error instanceof EngineError,
      ));
    return this.hasPort;
  }

  async #run(
    way: 'port' | 'rest',
    gremlin: string,
    { graph, bindings }: Subject,
    signal: AbortSignal,
  ): Promise<unknown> {
    const nonce = randomUUID();
    const graphKey = graph ? bindingName(graph) : '';
    const body = { gremlin, bindings: { ...bindings, nonce, graphKey } };
    const to =
      way === 'rest'
        ? { origin: this.#restUrl, path: '/gremlin' }
        : {
            origin: this.#portUrl ?? '',
            path: '/',
            authorization: this.#authorization && forGremlinPort(this.#authorization),
          };
    const crossed = (): Error =>
      new CrossedAnswer(
        'unavailable',
        `${to.origin} answered a script with another request's result.`,
      );

    const { result } = await this.#send(
      { ...to, method: 'POST', body, writes: false },
      answer,
      signal,
    ).catch((error: unknown) => {
      throw error instanceof ErrorAnswer && isStray(error.message) ? crossed() : error;
    });
    const own = framed.safeParse(result.data[0]).data;
    if (own?.nonce !== nonce) throw crossed();
    if (own.unbound)
      throw new ErrorAnswer('refused', unboundWords('http', 'g', `__g_${graphKey}`), 400, '');
    return own.value;
  }
}

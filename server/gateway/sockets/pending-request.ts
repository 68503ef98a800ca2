import { isProblem } from '../../contract/api/problem.ts';
import { STATUS } from '../../gremlin/frame.ts';
import type { Frame } from '../../gremlin/frame.ts';
import type { GremlinRequest } from '../../gremlin/request.ts';
import { withScript } from '../../gremlin/request.ts';
import type { Waiter } from '../routing/holds.ts';

/** Ends a request with one of Gremlin Server's status codes. */
export class Rejection extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

/** Drivers may repeat a request that got `temporary`, so only one that did not run gets it. */
export function rejectionOf(error: unknown): Rejection | undefined {
  if (error instanceof Rejection) return error;
  if (!isProblem(error)) return undefined;
  const { status, detail } = error.problem;
  if (status === 503) return new Rejection(STATUS.temporary, detail);
  if (status === 504) return new Rejection(STATUS.timeout, detail);
  return new Rejection(status < 500 ? STATUS.invalidArguments : STATUS.serverError, detail);
}

/** One request on a WebSocket, from its frame to its last answer. */
export class PendingRequest implements Waiter {
  readonly request: GremlinRequest;
  readonly frame: Frame;
  heldUntil: number | undefined;
  readonly #left: AbortSignal;
  readonly #credentials: { readonly authorization: string | undefined };

  constructor(
    request: GremlinRequest,
    frame: Frame,
    left: AbortSignal,
    credentials: { readonly authorization: string | undefined },
  ) {
    this.request = request;
    this.frame = frame;
    this.#left = left;
    this.#credentials = credentials;
  }

  get gone(): boolean {
    return this.#left.aborted;
  }

  get bytes(): number {
    return this.frame.data.length;
  }

  get authorization(): string | undefined {
    return this.#credentials.authorization;
  }

  /** The same request, with another script. */
  running(script: string): PendingRequest {
    const { request, frame } = this;
    const data = withScript(frame.data, request.script ?? '', script);
    return new PendingRequest(
      { ...request, script },
      { ...frame, data },
      this.#left,
      this.#credentials,
    );
  }

  onLeave(listener: () => void): () => void {
    this.#left.addEventListener('abort', listener);
    return () => this.#left.removeEventListener('abort', listener);
  }
}

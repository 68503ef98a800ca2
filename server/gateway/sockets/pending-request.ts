import { isProblem } from '../../contract/api/problem.ts';
import type { ProblemError } from '../../contract/api/problem.ts';
import { frameWithDeadline } from '../../gremlin/deadline.ts';
import { STATUS } from '../../gremlin/frame.ts';
import type { Frame } from '../../gremlin/frame.ts';
import type { GremlinRequest } from '../../gremlin/request.ts';
import { withScript } from '../../gremlin/request.ts';
import { writeStatus } from '../../gremlin/response.ts';
import type { Status } from '../../gremlin/response.ts';
import { shapeOfQuery } from '../queries/digest.ts';
import type { Asker, OpenRequest } from '../queries/open-request.ts';
import type { OpenRequests } from '../queries/open-requests.ts';
import type { Link } from './link.ts';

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

/** What a request needs of its client's connection. */
export interface Client {
  address: string | undefined;
  /** The one replica that its handshake asked for. */
  replica: string | undefined;
  left: AbortSignal;
  credentials: { readonly authorization: string | undefined };
  /** False when the connection has closed. */
  send(this: void, frame: Frame): boolean;
}

/** One request on a WebSocket, from its frame to its last answer. */
export class PendingRequest implements Asker {
  /** What is sent, which may differ from what came. */
  request: GremlinRequest;
  frame: Frame;
  heldUntil: number | undefined;
  /** Where it runs, or last ran. */
  link: Link | undefined;
  /** The status of its last answer, once its client has been sent that. */
  status: number | undefined;
  readonly bytes: number;
  readonly open: OpenRequest;
  readonly client: Client;
  readonly #onStop = new Set<() => void>();
  #answered = false;

  constructor(request: GremlinRequest, frame: Frame, client: Client, requests: OpenRequests) {
    this.request = request;
    this.frame = frame;
    this.bytes = frame.data.length;
    this.client = client;
    this.open = requests.begin(this, request.op === 'close' ? 'close' : shapeOfQuery(request));
  }

  get gone(): boolean {
    return this.client.left.aborted || this.#answered;
  }

  get address(): string | undefined {
    return this.client.address;
  }

  get authorization(): string | undefined {
    return this.client.credentials.authorization;
  }

  swapScript(script: string): void {
    const { request, frame } = this;
    this.frame = { ...frame, data: withScript(frame.data, request.script ?? '', script) };
    this.request = { ...request, script };
  }

  /** Tells the engine of the deadline, unless the request has a shorter one. */
  enforceDeadline(): void {
    const { open, request, frame } = this;
    const { evaluationTimeout: own = 0, format } = request;
    if (open.deadlineMs === null) return;
    open.enforced = true;
    if (own <= 0 || own > open.deadlineMs)
      this.frame = frameWithDeadline(frame, format, open.deadlineMs);
  }

  /** Sends its client some of its results. */
  readonly relay = (frame: Frame): boolean => {
    if (this.#answered) return false;
    this.open.bytes += frame.data.length;
    return this.client.send(frame);
  };

  /** Sends its client the last answer: the server's `frame`, or else one of ours. */
  answer({ code, message }: Omit<Status, 'id'>, frame?: Frame): void {
    const { id, format } = this.request;
    if (this.relay(frame ?? writeStatus(format, { id, code, message }))) this.status = code;
    this.#answered = true;
  }

  stop({ message }: ProblemError): boolean {
    const { open, request, link } = this;
    this.answer({ code: STATUS.timeout, message });
    for (const listener of this.#onStop) listener();
    const inSession = open.sentAt !== undefined && request.session !== undefined;
    return inSession && !!link?.killSession();
  }

  onLeave(listener: () => void): () => void {
    this.client.left.addEventListener('abort', listener);
    this.#onStop.add(listener);
    return () => {
      this.client.left.removeEventListener('abort', listener);
      this.#onStop.delete(listener);
    };
  }
}

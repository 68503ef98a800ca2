import type { ProblemError } from '../../contract/api/problem.ts';
import type { Waiter } from '../routing/holds.ts';
import type { Digest } from './digest.ts';

/** What a transport tells of a request's caller, and can do to the request. */
export interface Asker extends Waiter {
  readonly address: string | undefined;
  /** Answers it now. Says whether that has also ended its work on the server. */
  stop(reason: ProblemError): boolean;
}

/** One request, of either transport, from its arrival until no server is at work on it. */
export interface OpenRequest extends Digest {
  readonly number: number;
  readonly asker: Asker;
  readonly began: number;
  /** The path of the first graph that it names and the table has, or empty. */
  graph: string;
  /** It runs on one of the server's few script threads. */
  takesThread: boolean;
  /** A create, a drop, a schema change or a commit, which is neither held back nor stopped. */
  isChange: boolean;
  deadlineMs: number | null;
  /** The engine has been told of the deadline. */
  enforced: boolean;
  /** Where it was last sent. */
  replica: string | null;
  /** Defined while a replica has it. */
  sentAt: number | undefined;
  /** Of its answer, so far. */
  bytes: number;
  /** The operator who stopped it, or words for its deadline. */
  stoppedBy: string | null;
}

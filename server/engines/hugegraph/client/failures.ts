import { z } from 'zod';
import { asMessage } from '../../../contract/names.ts';
import { saysUnbound } from '../../../gremlin/aliases.ts';
import { messageOf } from '../../../runtime/errors.ts';
import { neverSent } from '../../../runtime/never-sent.ts';
import { EngineError } from '../../engine.ts';
import type { EngineFailure } from '../../engine.ts';

/** An error answer. REST names the class in `exception`, the Gremlin port in `Exception-Class`. */
export class ErrorAnswer extends EngineError {
  readonly status: number;
  /** The Java class, without its package. */
  readonly exception: string;

  constructor(failure: EngineFailure, message: string, status: number, exception: string) {
    super(failure, asMessage(message));
    this.status = status;
    this.exception = exception;
  }
}

const words = z.string().catch('');
const trace = z.array(z.string()).catch([]);
const errorBody = z
  .object({ message: words, cause: words, exception: words, 'Exception-Class': words, trace })
  .catch({ message: '', cause: '', exception: '', 'Exception-Class': '', trace: [] });

/** HugeGraph answers 400 or 500 both for a bad request and for trouble with PD or a store. */
const PASSING_TROUBLE =
  /ProcessingException|PDException|PD unreachable|StatusRuntimeException|HgStoreClientException|TimeoutException|UNAVAILABLE|DEADLINE_EXCEEDED|Lock \[.*\] is locked|has been closed|Failed to remove graph config|Failed to .* (from|to|in) pd\b/;
/**
 * The schema cache doubles an array once for an id past its end, and fails if that is not enough. Each failure leaves
 * the array larger, so this is never a refusal. Only `readSchema`, which loads every id, tries again at once.
 */
export const OVERFLOW = /Index \d+ out of bounds for length/;
/** Graphs that a server opens at once share one parser for the dates in their settings. */
const DATE_RACE = /^(For input string: |multiple points$|empty String$)/;
/** PD's client gives null when its connection breaks, and its caller fails on that with no word of PD. */
const PD_CALL = /^org\.apache\.hugegraph\.(pd\.client\.|meta\.PdMetaDriver)/;

export function failureOfAnswer(status: number, body: unknown, writes: boolean): ErrorAnswer {
  const parsed = errorBody.parse(body);
  const exception = (parsed.exception || parsed['Exception-Class']).replace(/^.*[. ]/, '');
  const said = parsed.message || exception || `HTTP ${status}`;
  const answer = (failure: EngineFailure, message = said): ErrorAnswer =>
    new ErrorAnswer(failure, message, status, exception);

  if (status === 401)
    return answer('refused', `The server did not take the credentials (${said}).`);
  if (said.includes('on non-master server'))
    return answer('refused', `${said}. Name the server whose server.role is master with --master.`);
  if (status === 503 || status === 429) return answer('unavailable');
  if (!writes && DATE_RACE.test(said)) return answer('unavailable');
  const lostPd = exception === 'NullPointerException' && PD_CALL.test(parsed.trace[0] ?? '');
  const trouble = `${exception} ${said} ${parsed.cause}`;
  // A server that is starting answers so, until its routes are there.
  const isBlank = status === 500 && !parsed.message && !exception;
  if (status > 500 || isBlank || lostPd || PASSING_TROUBLE.test(trouble) || OVERFLOW.test(said)) {
    return answer(writes ? 'outcomeUnknown' : 'unavailable');
  }
  return answer('refused');
}

export function failureOfCall(origin: string, error: unknown, writes: boolean): EngineError {
  const mayHaveRun = writes && !neverSent(error);
  return new EngineError(
    mayHaveRun ? 'outcomeUnknown' : 'unavailable',
    `${origin}: ${messageOf(error)}`,
    {
      cause: error,
    },
  );
}

/** An error that REST /gremlin has left over from another request. */
export function isStray(message: string): boolean {
  return saysUnbound(message) || message.includes('refCnt');
}

/** The graph, its graph space or the element is not there. Some routes say so with a 400. */
export function isAbsent(error: unknown): boolean {
  if (!(error instanceof ErrorAnswer)) return false;
  const missing = /^The graph (space )?'.*' (does not|doesn't) exist$/;
  return error.status === 404 || (error.status === 400 && missing.test(error.message));
}

export function isUnbound(error: unknown): boolean {
  return error instanceof ErrorAnswer && error.message.startsWith('Could not rebind');
}

export function isException(error: unknown, exception: string): boolean {
  return error instanceof ErrorAnswer && error.exception === exception;
}

/** A read began to open a graph, and the server's watch or another request opened it first. */
export function lostRaceToOpen(error: unknown): boolean {
  return (
    isException(error, 'ExistedException') ||
    (error instanceof ErrorAnswer && error.message === "The option 'store' conflict with existed")
  );
}

/** Whether `call` succeeded. A failure other than the `expected` one is passed on. */
export async function succeeds(
  call: Promise<unknown>,
  expected: (error: unknown) => boolean,
): Promise<boolean> {
  try {
    await call;
    return true;
  } catch (error) {
    if (expected(error)) return false;
    throw error;
  }
}

/** Says what a failure of `call` was about. */
export async function concerning<T>(subject: string, call: Promise<T>): Promise<T> {
  try {
    return await call;
  } catch (error) {
    if (!(error instanceof EngineError)) throw error;
    throw new EngineError(error.failure, asMessage(`${subject}: ${error.message}`), {
      cause: error,
    });
  }
}

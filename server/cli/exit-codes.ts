import { isProblem } from '../contract/api/problem.ts';
import type { ProblemCode } from '../contract/api/problem.ts';
import { UsageError } from '../runtime/errors.ts';

export const EXIT = {
  /** Done. For `status`, the thing exists, whatever its state. */
  ok: 0,
  /** The engine refused, a replica failed, `doctor` or `index verify` found a fault, or a part could not start. */
  failed: 1,
  /** The flags, the variables, a file that they name or the input have a mistake. */
  usage: 2,
  /** There is no such cluster, graph, replica, index, alert or token. */
  notFound: 3,
  /** There is a conflict, or the cluster is only observed. */
  conflict: 4,
  /** The wait timed out. The work goes on. */
  timeout: 5,
  /** No coordinator can serve now, or the token is over its rate limit. */
  unavailable: 6,
  /** The token is missing, unknown or not allowed to do this. */
  denied: 7,
  /** `plan` found a difference. */
  drift: 8,
} as const;

const BY_PROBLEM: Partial<Record<ProblemCode, number>> = {
  'bad-input': EXIT.usage,
  'too-large': EXIT.usage,
  unauthorized: EXIT.denied,
  forbidden: EXIT.denied,
  'rate-limited': EXIT.unavailable,
  'not-found': EXIT.notFound,
  conflict: EXIT.conflict,
  observed: EXIT.conflict,
  'generation-changed': EXIT.conflict,
  timeout: EXIT.timeout,
  unavailable: EXIT.unavailable,
};

export function exitCodeOf(error: unknown): number {
  if (error instanceof UsageError) return EXIT.usage;
  return (isProblem(error) ? BY_PROBLEM[error.problem.code] : undefined) ?? EXIT.failed;
}

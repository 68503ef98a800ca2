import { isProblem } from '../contract/api/problem.ts';
import type { ProblemCode } from '../contract/api/problem.ts';
import { UsageError } from '../runtime/errors.ts';

export const EXIT = {
  ok: 0,
  failed: 1,
  usage: 2,
  notFound: 3,
  conflict: 4,
  timeout: 5,
  unavailable: 6,
  denied: 7,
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

import { z } from 'zod';
import { fieldError } from '../names.ts';
import type { FieldError } from '../names.ts';
import { graphView } from '../state/views.ts';

const PROBLEM_STATUS = {
  /** `errors` names each field and rule. Nothing has changed. */
  'bad-input': 400,
  /** The token is missing or unknown. */
  unauthorized: 401,
  /** The role is too low, or `Host` or `Origin` is foreign. */
  forbidden: 403,
  'not-found': 404,
  /** The name has another spec, or something else stands in the way. */
  conflict: 409,
  /** The cluster is only observed. */
  observed: 409,
  /** The incarnation or attempt has been replaced. */
  fenced: 409,
  /** The schema is no longer the one that the change is based on. */
  'generation-changed': 412,
  'too-large': 413,
  'unsupported-media-type': 415,
  /** `detail` has the engine's words. */
  'engine-refused': 422,
  /** Wait for `Retry-After`. */
  'rate-limited': 429,
  internal: 500,
  /** A failed replica makes the wait impossible. The work goes on. */
  'replica-failed': 502,
  /** The database is away, or nobody can do the work now. With `notRun` any call may be sent again. */
  unavailable: 503,
  /** The wait ran out. The work goes on. */
  timeout: 504,
} as const;
export type ProblemCode = keyof typeof PROBLEM_STATUS;

/** An error, as RFC 9457 has it. */
export const problem = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    detail: z.string(),
    code: z.enum(Object.keys(PROBLEM_STATUS) as [ProblemCode, ...ProblemCode[]]),
    errors: z.array(fieldError).optional(),
    graph: graphView.optional(),
    retryAfter: z.int().optional().describe('The seconds to wait, as in Retry-After.'),
    notRun: z
      .literal(true)
      .optional()
      .describe('The call was not begun, so any may be sent again.'),
  })
  .meta({ id: 'Problem' });
export type Problem = z.infer<typeof problem>;

export class ProblemError extends Error {
  readonly problem: Problem;

  constructor(code: ProblemCode, detail: string, more: Partial<Problem> = {}) {
    super(detail);
    const title = code.replaceAll('-', ' ').replace(/^./, (first) => first.toUpperCase());
    const type = `urn:graphwarden:problem:${code}`;
    this.problem = { type, title, status: PROBLEM_STATUS[code], detail, code, ...more };
  }
}

export function isProblem(error: unknown, ...codes: ProblemCode[]): error is ProblemError {
  return error instanceof ProblemError && (!codes.length || codes.includes(error.problem.code));
}

const ERRORS_SHOWN = 20;

export function badInput(all: FieldError[]): ProblemError {
  const errors = all.slice(0, ERRORS_SHOWN);
  const detail = errors.map(({ field, rule }) => `${field}: ${rule}`).join('; ');
  return new ProblemError('bad-input', detail, { errors });
}

/** Names the field and the rule of each issue. `whole` is what to call the input itself. */
export function fieldErrors(error: z.ZodError, whole: string): FieldError[] {
  const at = (path: PropertyKey[]): string => path.map(String).join('.') || whole;
  return error.issues.flatMap((issue) => {
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map((key) => ({
        field: at([...issue.path, key]),
        rule: 'is not a known field',
      }));
    }
    const cause = issue.code === 'invalid_key' ? issue.issues[0] : undefined;
    return [{ field: at(issue.path), rule: (cause ?? issue).message }];
  });
}

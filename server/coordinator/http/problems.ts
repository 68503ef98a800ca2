import type { FastifyReply } from 'fastify';
import { limits } from '../../contract/limits.ts';
import { badInput, ProblemError } from '../../contract/problem.ts';
import { codeOf, messageOf } from '../../runtime/errors.ts';
import { DatabaseAwayError } from '../../store/database.ts';

/** What to tell the caller of an error, or undefined when it is a fault of ours. */
export function problemFor(error: unknown): ProblemError | undefined {
  if (error instanceof ProblemError) return error;
  if (error instanceof DatabaseAwayError)
    return new ProblemError('unavailable', `${error.message}. Try again shortly.`);
  switch (codeOf(error)) {
    case 'FST_ERR_CTP_BODY_TOO_LARGE': {
      const errors = [{ field: 'body', rule: `must be at most ${limits.bodyBytes / 1024} KiB` }];
      return new ProblemError('too-large', badInput(errors).message, { errors });
    }
    case 'FST_ERR_CTP_INVALID_MEDIA_TYPE':
      return new ProblemError(
        'unsupported-media-type',
        'The Content-Type of a body must be application/json.',
      );
  }
  const status = error instanceof Error && 'statusCode' in error ? Number(error.statusCode) : 500;
  return status < 500 ? badInput([{ field: 'request', rule: messageOf(error) }]) : undefined;
}

export function sendProblem(reply: FastifyReply, { problem }: ProblemError): FastifyReply {
  if (problem.code === 'unavailable') reply.header('retry-after', '1');
  return reply.code(problem.status).type('application/problem+json').send(JSON.stringify(problem));
}

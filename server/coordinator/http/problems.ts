import type { FastifyReply } from 'fastify';
import { limits } from '../../contract/limits.ts';
import { badInput, ProblemError } from '../../contract/api/problem.ts';
import type { Problem } from '../../contract/api/problem.ts';
import { codeOf, messageOf } from '../../runtime/errors.ts';
import { DatabaseAwayError } from '../../store/database.ts';

/** What to tell the caller of an error, or undefined when it is a fault of ours. */
export function problemFor(error: unknown): ProblemError | undefined {
  if (error instanceof ProblemError) return error;
  if (error instanceof DatabaseAwayError)
    return new ProblemError('unavailable', `${error.message}. Try again shortly.`);
  switch (codeOf(error)) {
    case 'FST_ERR_CTP_BODY_TOO_LARGE': {
      const rule = `must be at most ${limits.bodyBytes / 1024} KiB, or ${limits.schemaBytes >> 20} MiB with a schema`;
      const errors = [{ field: 'body', rule }];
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

export function headersOf({ code, retryAfter }: Problem): Record<string, string> {
  const wait = retryAfter ?? (code === 'unavailable' ? 1 : undefined);
  return {
    'content-type': 'application/problem+json; charset=utf-8',
    ...(wait === undefined ? {} : { 'retry-after': String(wait) }),
    ...(code === 'unauthorized' ? { 'www-authenticate': 'Bearer realm="graphwarden"' } : {}),
  };
}

export function sendProblem(reply: FastifyReply, { problem }: ProblemError): FastifyReply {
  // Fastify would close the connection, and a client that is still sending would see only that.
  if (problem.status === 413) reply.header('connection', 'keep-alive');
  return reply.code(problem.status).headers(headersOf(problem)).send(JSON.stringify(problem));
}

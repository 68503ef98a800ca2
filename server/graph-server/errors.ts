import { badInput } from '../contract/api/problem.ts';
import type { FieldError } from '../contract/names.ts';

/** HugeGraph's clients tell errors apart by the Java class that it names. */
const KINDS = {
  invalid: [400, 'java.lang.IllegalArgumentException'],
  existed: [400, 'org.apache.hugegraph.exception.ExistedException'],
  unauthorized: [401, 'jakarta.ws.rs.NotAuthorizedException'],
  forbidden: [403, 'jakarta.ws.rs.ForbiddenException'],
  notFound: [404, 'org.apache.hugegraph.exception.NotFoundException'],
  tooLarge: [413, 'org.apache.hugegraph.exception.LimitExceedException'],
  mediaType: [415, 'jakarta.ws.rs.NotSupportedException'],
  backlog: [429, 'org.apache.hugegraph.exception.LimitExceedException'],
  rateLimited: [429, 'org.apache.hugegraph.exception.LimitExceedException'],
  internal: [500, 'org.apache.hugegraph.HugeException'],
  notImplemented: [501, 'org.apache.hugegraph.exception.NotSupportException'],
  replicaFailed: [502, 'org.apache.hugegraph.HugeException'],
  unavailable: [503, 'jakarta.ws.rs.ServiceUnavailableException'],
  timeout: [504, 'java.util.concurrent.TimeoutException'],
} as const;
export type ErrorKind = keyof typeof KINDS;

export class ApiError extends Error {
  readonly status: number;
  readonly body: { exception: string; message: string; cause: string };

  constructor(kind: ErrorKind, message: string) {
    super(message);
    const [status, exception] = KINDS[kind];
    this.status = status;
    this.body = { exception: `class ${exception}`, message, cause: '' };
  }
}

export function invalid(field: string, rule: string): ApiError {
  return invalidFields([{ field, rule }]);
}

export function invalidFields(errors: FieldError[]): ApiError {
  return new ApiError('invalid', badInput(errors).message);
}

export function noSuchGraph(name: string): ApiError {
  return new ApiError('notFound', `Graph '${name}' does not exist`);
}

export function notImplemented(what: string): ApiError {
  return new ApiError(
    'notImplemented',
    `Graphwarden's built-in server does not implement ${what}. It serves graphs, property keys, vertex and edge labels, vertices, edges, kneighbor, kout and search, and has no query language.`,
  );
}

/** The words of an error. For a failed connection they are in its cause, not in "fetch failed". */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  if (error instanceof TypeError && error.cause) return messageOf(error.cause);
  return error.message;
}

/** The `code` of a system or driver error. */
export function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}

/** Why a program cannot start. It is printed as one line, with no stack. */
export class StartError extends Error {}

/** The cause is in the flags, the variables or a file that they name, so trying again cannot help. */
export class UsageError extends StartError {}

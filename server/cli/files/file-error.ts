import { badInput, ProblemError } from '../../contract/api/problem.ts';
import type { FieldError } from '../../contract/names.ts';

/** The mistakes in a user's file. Each field begins with `FILE:LINE:COLUMN`, which editors and terminals can open. */
export class FileError extends ProblemError {
  /** One for each mistake that is shown. */
  readonly lines: string[];

  constructor(mistakes: FieldError[]) {
    const { detail, errors = [] } = badInput(mistakes).problem;
    super('bad-input', detail, { errors });
    this.lines = errors.map(({ field, rule }) => `${field}: ${rule}`);
    if (mistakes.length > errors.length)
      this.lines.push(`and ${mistakes.length - errors.length} more mistakes`);
  }
}

import { badInput, ProblemError } from '../api/problem.ts';
import type { FieldError } from '../names.ts';

/** For an editor, a mistake also has its offset, and what it is about. */
export type Placed = FieldError & { at?: number; what?: string };

/** The mistakes in a user's file. Each field begins with `FILE:LINE:COLUMN`, which editors and terminals can open. */
export class FileError extends ProblemError {
  /** One for each mistake that is shown. */
  readonly lines: string[];

  readonly mistakes: Placed[];

  constructor(mistakes: Placed[]) {
    const { detail, errors = [] } = badInput(
      mistakes.map(({ field, rule }) => ({ field, rule })),
    ).problem;
    super('bad-input', detail, { errors });
    this.mistakes = mistakes;
    this.lines = errors.map(({ field, rule }) => `${field}: ${rule}`);
    if (mistakes.length > errors.length)
      this.lines.push(`and ${mistakes.length - errors.length} more mistakes`);
  }
}

import type { z } from 'zod';
import { fieldErrors } from '../../server/contract/api/problem.ts';
import type { FieldError } from '../../server/contract/names.ts';

export interface Checked<T> {
  /** Undefined when the text is blank or wrong. */
  value?: T;
  errors: string[];
}

/** The field's label says `schema` already. */
export function describeErrors(errors: FieldError[]): string[] {
  return errors.map(({ field, rule }) => `${field.replace(/^schema\./, '')}: ${rule}`);
}

/** Checks typed JSON as the coordinator will. `whole` is what to call it. */
export function readJson<T>(text: string, form: z.ZodType<T>, whole: string): Checked<T> {
  if (!text.trim()) return { errors: [] };
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    return { errors: [`Not valid JSON: ${(error as SyntaxError).message}`] };
  }
  const { data, error } = form.safeParse(json);
  return error
    ? { errors: describeErrors(fieldErrors(error, whole)) }
    : { value: data, errors: [] };
}

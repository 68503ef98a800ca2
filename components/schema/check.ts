import { FileError } from '../../server/contract/files/file-error.ts';
import { readSchema } from '../../server/contract/files/schema-text.ts';
import { UserText } from '../../server/contract/files/user-text.ts';
import type { FieldError } from '../../server/contract/names.ts';
import type { SchemaPatch } from '../../server/contract/schema/schema.ts';

export interface Mistake {
  /** Its offset in the text. */
  at: number;
  /** With its line. */
  words: string;
}

export interface Checked<T> {
  /** Undefined when the text is blank or cannot be read. */
  value?: T;
  mistakes: Mistake[];
}

function mistakesIn(text: string, { mistakes }: FileError): Mistake[] {
  return mistakes.map(({ at = -1, what, rule }) => {
    const line = at < 0 ? '' : `Line ${text.slice(0, at).split('\n').length}`;
    return { at: Math.max(0, at), words: [line, what, rule].filter(Boolean).join(': ') };
  });
}

/** Reads typed YAML or JSON as the command line reads a file. */
export function checkText<T>(text: string, read: (parsed: UserText) => T): Checked<T> {
  if (!text.trim()) return { mistakes: [] };
  try {
    return { value: read(new UserText('', text)), mistakes: [] };
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    return { mistakes: mistakesIn(text, error) };
  }
}

/** `judge` says what the coordinator would find wrong with a schema that can be read. */
export function checkSchema(
  text: string,
  judge: (schema: SchemaPatch) => FieldError[],
): Checked<SchemaPatch> {
  const { value, mistakes } = checkText(text, (parsed) => {
    const { schema, place } = readSchema(parsed);
    return { schema, refused: mistakesIn(text, parsed.error(judge(schema).map(place))) };
  });
  return { value: value?.schema, mistakes: value?.refused ?? mistakes };
}

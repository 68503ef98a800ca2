import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import type { Mistake } from '../../contract/files/conform.ts';
import { secretIn, whyUnread } from '../files/secret-file.ts';
import type { Path } from '../../contract/files/tree.ts';
import type { Env } from '../up/plan.ts';

const MAX_BYTES = 65_536;
export const SECRET_RULE = 'is a secret, so it must be {env: VARIABLE} or {file: PATH}';

export const secret = z
  .strictObject(
    {
      env: z
        .string()
        .regex(/^[A-Za-z_]\w*$/, "must be a variable's name, without $ or braces")
        .optional()
        .describe('The environment variable that holds it.'),
      file: z
        .string()
        .min(1)
        .optional()
        .describe('The file that holds it. A line break at the end is ignored.'),
    },
    { error: ({ input }) => (input === undefined ? undefined : SECRET_RULE) },
  )
  .refine(({ env, file }) => (env === undefined) !== (file === undefined), SECRET_RULE)
  .meta({ id: 'Secret', writeOnly: true, minProperties: 1, maxProperties: 1 });
export type Secret = z.infer<typeof secret>;

/** Looks secrets up, and collects what is wrong in words that hold none of them. */
export class Secrets {
  readonly mistakes: Mistake[] = [];
  /** Unsets the variables that were read, so that only the parts that need a secret get it. */
  readonly hidden: Env = {};
  readonly #folder: string;
  readonly #env: Env | undefined;

  /** Without `env` nothing is read, as for a check on a machine that has no secrets. */
  constructor(folder: string, env: Env | undefined) {
    this.#folder = folder;
    this.#env = env;
  }

  get skipped(): boolean {
    return !this.#env;
  }

  read(reference: Secret | undefined, path: Path): string | undefined {
    if (!reference || !this.#env) return undefined;
    const { env: variable, file = '' } = reference;
    // A name in another style may be the secret itself, put there by a template.
    const source = !variable
      ? 'its file'
      : /^[A-Z_]+[A-Z\d_]*$/.test(variable)
        ? `the variable ${variable}`
        : 'its variable';
    try {
      const value = variable ? this.#variable(variable) : this.#file(file);
      if (value && !value.includes('\0')) return value;
      const state = value === undefined ? 'is not set' : value ? 'is not text' : 'is empty';
      this.mistakes.push({ path, rule: `${source} ${state}` });
    } catch (error) {
      this.mistakes.push({ path, rule: `${source} cannot be read: ${whyUnread(error)}` });
    }
    return undefined;
  }

  #variable(name: string): string | undefined {
    this.hidden[name] = undefined;
    const value = this.#env?.[name];
    return typeof value === 'string' ? value : undefined;
  }

  #file(name: string): string {
    const path = resolve(this.#folder, name);
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_BYTES)
      throw new Error(`it is not a plain file of at most ${MAX_BYTES} bytes`);
    return secretIn(path);
  }
}

import { LineCounter } from 'yaml';
import type { z } from 'zod';
import { conform } from './conform.ts';
import type { Mistake } from './conform.ts';
import { FileError } from './file-error.ts';
import { mistakesOf, plainWords } from './issues.ts';
import { offsetOf } from './tree.ts';
import type { Path, Tree } from './tree.ts';
import { Malformed, yamlTree } from './yaml-tree.ts';

/** What comes along with text from a web page or a chat, and is the likely cause when its line does not parse. */
const PASTED: [sign: RegExp, rule: string][] = [
  [/^\s*```/, "has Markdown's ``` fence; remove it, and the one at the end"],
  [/[\u00A0\u202F\u3000]/, 'has a no-break or wide space; type a plain space in its place'],
];

/** A key with a space or an invisible character in it is quoted, so that the reader can see why it is wrong. */
function shown(key: string): string {
  if (/^[^\s\p{C}]{1,100}$/u.test(key)) return key;
  const coded = (unseen: string): string =>
    `<U+${unseen.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`;
  return `"${key.slice(0, 100).replace(/[^\S ]|\p{C}/gu, coded)}"`;
}

function named(path: Path): string {
  return path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${shown(step)}`))
    .join('')
    .replace(/^\./, '');
}

/** YAML or JSON that a person wrote. Whatever is wrong with it is thrown as a `FileError`. */
export class UserText {
  readonly name: string;
  readonly tree: Tree;
  readonly #lines = new LineCounter();

  constructor(name: string, given: string) {
    this.name = name;
    const text = given.replace(/\r\n?/g, '\n');
    try {
      this.tree = yamlTree(text, this.#lines);
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      const line = text.split('\n')[this.#lines.linePos(error.at).line - 1] ?? '';
      const rule = PASTED.find(([sign]) => sign.test(line))?.[1] ?? error.message;
      throw this.error([{ path: [], rule, at: error.at }]);
    }
  }

  /** Its content, checked by `schema`. All mistakes are reported at once. */
  as<T>(schema: z.ZodType<T>): T {
    const lineOf = (at: number): number => this.#lines.linePos(at).line;
    const { value, mistakes } = conform(this.tree, schema, lineOf);
    const { success, data, error } = schema.safeParse(value, { error: plainWords });
    if (success && !mistakes.length) return data;
    const misspelt = new Set(mistakes.flatMap(({ meant }) => (meant ? named(meant) : [])));
    const broken = mistakesOf(error?.issues ?? []).filter(({ path }) => !misspelt.has(named(path)));
    throw this.error([...mistakes, ...broken]);
  }

  lineOf(path: Path): number {
    return this.#lines.linePos(offsetOf(this.tree, path)).line;
  }

  /** In the order of their lines. One at a negative offset has none. */
  error(mistakes: Mistake[]): FileError {
    return new FileError(
      mistakes
        .map(({ path, rule, at }) => ({ path, rule, at: at ?? offsetOf(this.tree, path) }))
        .sort((a, b) => a.at - b.at)
        .map(({ path, rule, at }) => {
          const { line, col } = this.#lines.linePos(at);
          const place = at < 0 ? this.name : `${this.name}:${line}:${col}`;
          return {
            field: [place, named(path)].filter(Boolean).join(': '),
            rule,
            at,
            what: named(path),
          };
        }),
    );
  }
}

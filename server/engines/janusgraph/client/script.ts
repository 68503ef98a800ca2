import { readFileSync } from 'node:fs';

/** Groovy whose text never changes, so that a server compiles it once. */
export interface Script {
  name: string;
  text: string;
}

/** A file's text without its comments, as the text goes with each request, and counts towards its size. */
export function groovy(file: string): string {
  return readFileSync(new URL(`../${file}.groovy`, import.meta.url), 'utf8').replace(
    /^\s*\/\/.*\n/gm,
    '',
  );
}

/**
 * Joins `.groovy` files, named from the engine's folder, after bound.groovy. The last declares
 * `def answer = { input -> ... }`, and those before it what that uses. They declare closures and classes but no
 * methods, as a server keeps a script's methods and offers them to every other caller.
 */
export function script(...files: string[]): Script {
  const text = ['client/bound', ...files, 'client/entry'].map(groovy).join('\n');
  return { name: files.at(-1) ?? '', text };
}

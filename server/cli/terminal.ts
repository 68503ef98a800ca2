import { createInterface } from 'node:readline/promises';

const OBEYED = /[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu;

/** Makes words from outside safe for one line of a terminal, which would obey their control characters. */
export function printable(words: string): string {
  return words.replace(/\s*[\r\n\t]\s*/g, ' ').replace(OBEYED, '\uFFFD');
}

/** A timestamp for a table, in UTC. */
export function toMinute(at: string | null): string {
  return at ? `${at.slice(0, 16)}Z` : '-';
}

/** A length of time in one unit. */
export function span(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 120) return `${seconds}s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)}m` : `${Math.round(seconds / 3600)}h`;
}

/** Rows as aligned columns. */
export function table(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells)
    row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, cell.length)));
  return cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** JSON leaves some control characters as they are. Their escapes mean the same there, and are safe anywhere. */
export function print(...lines: string[]): void {
  const escaped = (character: string): string =>
    character === '\n' ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  process.stdout.write(lines.map((line) => `${line.replace(OBEYED, escaped)}\n`).join(''));
}

/** Lines on standard error that are redrawn in place. */
export class LiveLines {
  #drawn = 0;

  draw(lines: string[]): void {
    // A line that wrapped would leave a remnant above the next drawing.
    const width = (process.stderr.columns || 80) - 1;
    const erase = this.#drawn ? `\x1b[${this.#drawn}F\x1b[J` : '';
    process.stderr.write(erase + lines.map((line) => `${line.slice(0, width)}\n`).join(''));
    this.#drawn = lines.length;
  }
}

/** What a person types, or nothing if they break off. */
export async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const typed = await terminal.question(question).catch(() => '');
  terminal.close();
  return typed.trim();
}

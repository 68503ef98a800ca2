export const code = (text: string): string => `\`${text}\``;

export const codes = (texts: readonly string[]): string => texts.map(code).join(', ');

/** A flag's help as a sentence. The form of an address is set as code, or it would become a link. */
export const sentence = (text = ''): string =>
  text
    .replace(/(?<![`\w+()])[\w+()]+:\/\/[\w:]+/g, code)
    .replace(/^[a-z]/, (first) => first.toUpperCase())
    .replace(/(?<=[^.])$/, '.');

/** Columns that are empty throughout are left out. */
export function table(head: string[], rows: string[][]): string {
  const used = head.map((_, column) => rows.some((row) => row[column]));
  const line = (cells: string[]): string =>
    `| ${head
      .flatMap((_, column) => (used[column] ? [(cells[column] ?? '').replaceAll('|', '\\|')] : []))
      .join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(line).join('\n');
}

export function page(title: string, ...blocks: string[]): string {
  const note = '<!-- Generated from the code by `npm run docs`. -->';
  return `${[note, `# ${title}`, ...blocks.filter(Boolean)].join('\n\n')}\n`;
}

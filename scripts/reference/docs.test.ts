import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { Marked } from 'marked';
import { expect, test } from 'vitest';
import { createProgram } from '../../server/cli/program.ts';

const root = new URL('../../', import.meta.url);
const pages = [
  'README.md',
  'CHANGELOG.md',
  'CONTRIBUTING.md',
  ...readdirSync(new URL('docs', root), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

/** A page's relative links, and its headings' anchors as GitHub makes them. */
function read(page: URL) {
  const [links, anchors] = [[] as string[], new Set<string>()];
  const marked = new Marked();
  void marked.walkTokens(marked.lexer(readFileSync(page, 'utf8')), (token) => {
    if ((token.type === 'link' || token.type === 'image') && !URL.canParse(token.href))
      links.push(token.href);
    if (token.type !== 'heading') return;
    const slug = token.text
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
    let anchor = slug;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${slug}-${repeat}`;
    anchors.add(anchor);
  });
  return { links, anchors };
}

function resolves(link: string, page: URL) {
  const target = new URL(link, page);
  // Links to alerts keep the kind's capitals, which the served runbook needs.
  const anchor = target.hash.slice(1).toLowerCase();
  return existsSync(target) && (!anchor || read(target).anchors.has(anchor));
}

test.each(pages)('every relative link and anchor in %s resolves', (name) => {
  const page = new URL(name, root);
  expect(read(page).links.filter((link) => !resolves(link, page))).toEqual([]);
});

test.each(pages)('no row of a table in %s is cut short', (name) => {
  const cells = (row: string) => row.split(/(?<!\\)\|/).length;
  const short = (readFileSync(new URL(name, root), 'utf8').match(/(^\|.*\n)+/gm) ?? [])
    .map((table) => table.trim().split('\n'))
    .flatMap(([head, ...rows]) => rows.filter((row) => cells(row) !== cells(head)));
  expect(short).toEqual([]);
});

test('a missing page and a missing anchor do not resolve', () => {
  const page = new URL('README.md', root);
  expect(resolves('docs/reference/cli.md#up', page)).toBe(true);
  expect(resolves('docs/reference/cli.md#absent', page)).toBe(false);
  expect(resolves('docs/absent.md', page)).toBe(false);
});

test('the README links to every page', () => {
  expect(['README.md', ...read(new URL('README.md', root)).links]).toEqual(
    expect.arrayContaining(pages),
  );
});

/** The flags, or the command, that a mention of `graphwarden …` has and the program lacks. */
function strangersIn(mention: string) {
  const words = mention.split(/\s+/).slice(1);
  let command = createProgram();
  while (command.commands.some((one) => one.name() === words[0])) {
    const word = words.shift();
    command = command.commands.find((one) => one.name() === word)!;
  }
  if (command.commands.length && /^[a-z]/.test(words[0] ?? '')) return [mention];
  const known = command.options.flatMap(({ long, short }) => [long, short]);
  return words.filter((word) => /^--?[a-z]/.test(word) && !known.includes(word));
}

test.each(pages)('every command that %s names exists, with its flags', (name) => {
  const text = readFileSync(new URL(name, root), 'utf8');
  const mentions = text.match(/(?<=^|`|\$\()graphwarden [^`#\n)]+/gm) ?? [];
  expect(mentions.flatMap(strangersIn)).toEqual([]);
});

test('a command or a flag that does not exist is noticed', () => {
  expect(strangersIn('graphwarden graph create x --wait all --haste')).toEqual(['--haste']);
  expect(strangersIn('graphwarden graph conjure')).toEqual(['graphwarden graph conjure']);
});

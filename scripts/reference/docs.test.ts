import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { Marked } from 'marked';
import { expect, test } from 'vitest';

const root = new URL('../', import.meta.url);
const pages = [
  'README.md',
  ...readdirSync(new URL('docs', root))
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

test('a missing page and a missing anchor do not resolve', () => {
  const page = new URL('README.md', root);
  expect(resolves('docs/cli.md#up', page)).toBe(true);
  expect(resolves('docs/cli.md#absent', page)).toBe(false);
  expect(resolves('docs/absent.md', page)).toBe(false);
});

test('the README links to every page', () => {
  expect(['README.md', ...read(new URL('README.md', root)).links]).toEqual(
    expect.arrayContaining(pages),
  );
});

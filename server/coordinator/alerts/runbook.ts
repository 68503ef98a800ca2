import { readFile } from 'node:fs/promises';
import type { FastifyInstance } from 'fastify';
import { Marked } from 'marked';

export const RUNBOOK_PATH = '/runbook';

const SOURCE = new URL('../../../docs/alerts.md', import.meta.url);

const STYLE = `
  :root { color-scheme: light dark; font: 15px/1.55 system-ui, sans-serif }
  body { max-width: 52rem; margin: 0 auto; padding: 1rem 1rem 70vh }
  h2, h3 { margin-top: 2em; scroll-margin-top: 1rem }
  :target { outline: 2px solid Highlight; outline-offset: 4px }
  table { display: block; overflow-x: auto; border-collapse: collapse }
  th, td { padding: .3rem .6rem; border-bottom: 1px solid #8885; text-align: left; vertical-align: top }
  pre { overflow-x: auto; padding: .75rem; background: #8882 }`;

/** A heading's anchor is its text, so that the entry of each kind of alert is at `#kind`. */
export async function renderRunbook(): Promise<string> {
  const marked = new Marked({
    renderer: {
      heading: ({ depth, text }) =>
        `<h${depth} id="${text.replace(/\W+/g, '-')}">${text}</h${depth}>\n`,
    },
  });
  return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Runbook · Graphwarden</title><style>${STYLE}</style>
<main>${await marked.parse(await readFile(SOURCE, 'utf8'))}</main></html>`;
}

/** Serves docs/alerts.md as a page, so that an alert's link needs no other site and fits this release. */
export function serveRunbook(app: FastifyInstance): void {
  app.get(RUNBOOK_PATH, { schema: { hide: true } }, async (_, reply) =>
    reply
      .type('text/html; charset=utf-8')
      .header('content-security-policy', "default-src 'none'; style-src 'unsafe-inline'")
      .send(await renderRunbook()),
  );
}

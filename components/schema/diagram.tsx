import type { Core, ElementDefinition } from 'cytoscape';
import { useEffect, useRef } from 'react';
import type { ReactNode } from 'react';
import { ANY_LABEL, linksOf } from '../../server/contract/schema/schema.ts';
import type { GraphSchema } from '../../server/contract/schema/schema.ts';
import { countOf } from '../ui/format.ts';

/** More cannot be read in one picture. */
const MOST = { labels: 40, links: 120 };

interface Picture {
  labels: string[];
  links: { name: string; from: string; to: string }[];
}

/** A parent label's links are drawn as those of its children. */
function pictureOf({ vertices = {}, edges = {} }: GraphSchema): Picture {
  const links = Object.entries(edges).flatMap(([name, edge]) => {
    const pairs = linksOf(edge);
    if (edge.isParent) return [];
    return (pairs.length ? pairs : [{ from: ANY_LABEL, to: ANY_LABEL }]).map((pair) => ({
      name,
      ...pair,
    }));
  });
  const labels = new Set([
    ...links.flatMap(({ from, to }) => [from, to]),
    ...Object.keys(vertices),
  ]);
  return { labels: [...labels], links };
}

function elementsOf({ labels, links }: Picture): ElementDefinition[] {
  const ids = new Map(labels.map((label, place) => [label, `label${place}`]));
  // Edges between the same two labels share one arrow.
  const arrows = new Map<string, { source?: string; target?: string; text: string }>();
  for (const { name, from, to } of links) {
    const [source, target] = [ids.get(from), ids.get(to)];
    const before = arrows.get(`${source} ${target}`)?.text;
    arrows.set(`${source} ${target}`, {
      source,
      target,
      text: before ? `${before}, ${name}` : name,
    });
  }
  return [
    ...labels.map((label) => {
      const text = label === ANY_LABEL ? 'any label' : label;
      return { data: { id: ids.get(label), text, width: Math.min(180, 20 + 7.5 * text.length) } };
    }),
    ...[...arrows.values()].map((data) => ({ data })),
  ];
}

/** A canvas knows nothing of the page's variables, so each colour is read from an element. */
function coloursIn(element: HTMLElement): (name: string) => string {
  return (name) => {
    element.style.color = `var(--color-${name})`;
    return getComputedStyle(element).color;
  };
}

async function draw(
  container: HTMLElement,
  picture: Picture,
  signal: AbortSignal,
): Promise<Core | undefined> {
  const { default: cytoscape } = await import('cytoscape');
  if (signal.aborted || !container.clientWidth) return undefined;
  const colour = coloursIn(container);
  const text = {
    label: 'data(text)',
    'font-family': getComputedStyle(container).fontFamily,
    'text-max-width': '170px',
  };
  return cytoscape({
    container,
    elements: elementsOf(picture),
    // It is the same for the same schema, so nothing jumps while one is typed.
    layout: { name: 'circle', padding: 24, startAngle: Math.PI, spacingFactor: 1.1 },
    maxZoom: 1.2,
    userZoomingEnabled: false,
    style: [
      {
        selector: 'node',
        style: {
          ...text,
          'text-wrap': 'ellipsis',
          shape: 'round-rectangle',
          width: 'data(width)',
          height: 30,
          'font-size': 13,
          'text-valign': 'center',
          color: colour('ink'),
          'background-color': colour('accent-soft'),
          'border-color': colour('accent'),
          'border-width': 1,
        },
      },
      {
        selector: 'edge',
        style: {
          ...text,
          'text-wrap': 'wrap',
          'curve-style': 'bezier',
          'control-point-step-size': 48,
          width: 1.25,
          'font-size': 12,
          color: colour('muted'),
          'line-color': colour('muted'),
          'target-arrow-color': colour('muted'),
          'target-arrow-shape': 'triangle',
          'text-background-color': colour('surface'),
          'text-background-opacity': 1,
          'text-background-padding': '2px',
        },
      },
    ],
  });
}

/** The vertex labels, and the edge labels between them. */
export function SchemaDiagram({ schema }: { schema: GraphSchema }): ReactNode {
  const all = pictureOf(schema);
  const labels = all.labels.slice(0, MOST.labels);
  const links = all.links
    .filter(({ from, to }) => labels.includes(from) && labels.includes(to))
    .slice(0, MOST.links);
  const shown = JSON.stringify({ labels, links });
  const container = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const element = container.current;
    if (!element) return;
    let drawing = new AbortController();
    function redraw(): void {
      drawing.abort();
      const { signal } = (drawing = new AbortController());
      void draw(element as HTMLElement, JSON.parse(shown) as Picture, signal).then((drawn) =>
        signal.addEventListener('abort', () => drawn?.destroy()),
      );
    }
    // The first call comes at once.
    const size = new ResizeObserver(redraw);
    const theme = new MutationObserver(redraw);
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    size.observe(element);
    theme.observe(document.documentElement, { attributeFilter: ['data-theme'] });
    scheme.addEventListener('change', redraw);
    return () => {
      drawing.abort();
      size.disconnect();
      theme.disconnect();
      scheme.removeEventListener('change', redraw);
    };
  }, [shown]);

  if (!labels.length) return null;
  const words = links.map(({ name, from, to }) => `${from} ${name} ${to}`);
  return (
    <figure className="border-b last:border-b-0">
      <div
        ref={container}
        role="img"
        aria-label={`Diagram of ${[labels.join(', '), ...words].join('; ')}`}
        className={labels.length > 4 ? 'h-96' : 'h-56'}
      />
      {(labels.length < all.labels.length || links.length < all.links.length) && (
        <figcaption className="px-4 pb-2 text-xs text-muted">
          This shows {labels.length} of {countOf(all.labels.length, 'label')} and {links.length} of{' '}
          {countOf(all.links.length, 'link')}.
        </figcaption>
      )}
    </figure>
  );
}

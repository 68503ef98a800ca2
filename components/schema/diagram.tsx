import type { Core, ElementDefinition } from 'cytoscape';
import { useEffect, useRef } from 'react';
import type { ReactNode } from 'react';
import { ANY_LABEL, linksOf } from '../../server/contract/schema/schema.ts';
import type { GraphSchema } from '../../server/contract/schema/schema.ts';
import { onThemeChange } from '../ui/canvas.ts';
import { countOf } from '../ui/format.ts';
import { boxWidth, networkStyle } from '../ui/network-style.ts';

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
      return { data: { id: ids.get(label), text, width: boxWidth(text) } };
    }),
    ...[...arrows.values()].map((data) => ({ data })),
  ];
}

async function draw(
  container: HTMLElement,
  picture: Picture,
  signal: AbortSignal,
): Promise<Core | undefined> {
  const { default: cytoscape } = await import('cytoscape');
  if (signal.aborted || !container.clientWidth) return undefined;
  return cytoscape({
    container,
    elements: elementsOf(picture),
    // It is the same for the same schema, so nothing jumps while one is typed.
    layout: { name: 'circle', padding: 24, startAngle: Math.PI, spacingFactor: 1.1 },
    maxZoom: 1.2,
    userZoomingEnabled: false,
    style: networkStyle(container),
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
    size.observe(element);
    const stopTheme = onThemeChange(redraw);
    return () => {
      drawing.abort();
      size.disconnect();
      stopTheme();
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

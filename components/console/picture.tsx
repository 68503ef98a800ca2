import { useMutation } from '@tanstack/react-query';
import type { Core, EventObjectNode } from 'cytoscape';
import { useEffect, useRef, useState } from 'react';
import type { ReactNode } from 'react';
import type { ConsoleResult, Question } from '../../server/contract/queries/console.ts';
import { CallError } from '../ui/callout.tsx';
import { onThemeChange } from '../ui/canvas.ts';
import { countOf } from '../ui/format.ts';
import { boxWidth, networkStyle } from '../ui/network-style.ts';

type Elements = Pick<ConsoleResult, 'vertices' | 'edges'>;

/** More could not be read, or laid out in time. */
const MOST_VERTICES = 500;

function joined(was: Elements, more: Elements): Elements {
  const byId = <T extends { id: string; label: string }>(old: T[], fresh: T[]): T[] => {
    const all = new Map(old.map((one) => [one.id, one]));
    // An end of an edge that was not read itself has no label.
    for (const one of fresh) if (one.label || !all.has(one.id)) all.set(one.id, one);
    return [...all.values()];
  };
  return { vertices: byId(was.vertices, more.vertices), edges: byId(was.edges, more.edges) };
}

/** The layout starts from where things are, with new vertices in a ring around the one that was clicked. */
function draw(core: Core, { vertices, edges }: Elements): void {
  const first = core.nodes().empty();
  const centre = core.nodes(':selected')[0]?.position() ?? { x: 0, y: 0 };
  for (const [place, { id, caption: text }] of vertices.entries()) {
    const data = { id: `v${id}`, text, width: boxWidth(text) };
    const position = { x: centre.x + 120 * Math.cos(place), y: centre.y + 120 * Math.sin(place) };
    if (core.hasElementWithId(data.id)) core.getElementById(data.id).data(data);
    else core.add({ data, position });
  }
  for (const { id, label, from, to } of edges)
    if (!core.hasElementWithId(`e${id}`))
      core.add({ data: { id: `e${id}`, source: `v${from}`, target: `v${to}`, text: label } });
  const name = first && !edges.length ? 'grid' : 'cose';
  core
    .layout({
      name,
      animate: false,
      padding: 32,
      idealEdgeLength: () => 110,
      nodeRepulsion: () => 40_000,
    })
    .run();
}

export function Picture({
  first,
  ask,
}: {
  first: Elements;
  ask: (question: Question) => Promise<ConsoleResult[]>;
}): ReactNode {
  const [elements, setElements] = useState(first);
  const [core, setCore] = useState<Core>();
  const container = useRef<HTMLDivElement>(null);
  const { mutate, error, data, isPending } = useMutation({
    async mutationFn(id: string) {
      if (elements.vertices.length >= MOST_VERTICES)
        throw new Error('The picture is full. Run a narrower query.');
      const [result] = await ask({ language: 'neighbours', text: id });
      if (!result || result.error !== null)
        throw new Error(result?.error ?? 'There was no answer.');
      setElements((was) => joined(was, result));
      return result;
    },
  });

  useEffect(() => {
    const element = container.current;
    const left = new AbortController();
    void import('cytoscape').then(({ default: cytoscape }) => {
      if (left.signal.aborted || !element) return;
      const made = cytoscape({ container: element, style: networkStyle(element), maxZoom: 1.2 });
      made.on('tap', 'node', ({ target }: EventObjectNode) => mutate(target.id().slice(1)));
      const stopTheme = onThemeChange(() => made.style(networkStyle(element)));
      left.signal.addEventListener('abort', () => {
        stopTheme();
        made.destroy();
      });
      setCore(made);
    });
    return () => left.abort();
  }, [mutate]);
  useEffect(() => {
    if (core && !core.destroyed()) draw(core, elements);
  }, [core, elements]);

  const size = `${elements.vertices.length} ${elements.vertices.length === 1 ? 'vertex' : 'vertices'} and ${countOf(elements.edges.length, 'edge')}`;
  return (
    <figure>
      <div ref={container} role="img" aria-label={`Picture of ${size}`} className="h-112" />
      <figcaption className="space-y-2 border-t px-4 py-2">
        <div className="flex flex-wrap items-center justify-between gap-2 text-muted">
          <p role="status">
            {isPending
              ? 'Reading…'
              : `${size}. ${data?.more ? 'That vertex has more edges than are shown.' : 'Click a vertex for its neighbours.'}`}
          </p>
          <select
            aria-label="Show the neighbours of"
            className="control max-w-full"
            value=""
            onChange={({ target }) => mutate(target.value)}
          >
            <option value="">Show the neighbours of…</option>
            {elements.vertices.map(({ id, label, caption }) => (
              <option key={id} value={id}>
                {label ? `${caption} (${label})` : caption}
              </option>
            ))}
          </select>
        </div>
        <CallError error={error} />
      </figcaption>
    </figure>
  );
}

import { useState } from 'react';
import type { ReactNode } from 'react';
import type { GenerationRow } from '../../server/contract/routes/schemas.ts';
import { diffSchema } from '../../server/contract/schema/diff.ts';
import type { GraphSchema } from '../../server/contract/schema/schema.ts';
import type { GraphView } from '../../server/contract/state/views.ts';
import { isProblem } from '../../server/contract/api/problem.ts';
import { usePaged, useRead } from '../data/use-read.ts';
import { Select } from '../ui/field.tsx';
import { Empty, Loaded } from '../ui/loaded.tsx';
import { PagedList } from '../ui/paged-list.tsx';
import { Panel } from '../ui/panel.tsx';
import { Ago } from '../ui/time.tsx';
import { Steps } from './steps.tsx';
import type { Step } from './steps.tsx';

const MOST_CHOICES = 100;
const NOTHING = 'an empty schema';

function stepsBetween(before: GraphSchema, after: GraphSchema): Step[] {
  return diffSchema(before, after).map(({ expected, actual, ...element }) => {
    if (expected === null) return { ...element, action: 'add', words: actual };
    if (actual === null) return { ...element, action: 'remove', words: expected };
    const words = (
      <>
        <del className="block">{expected}</del>
        <ins className="block text-ink no-underline">{actual}</ins>
      </>
    );
    return { ...element, action: 'change', words };
  });
}

export function Difference({
  graph,
  generation,
  since = generation - 1,
}: {
  graph: GraphView;
  generation: number;
  since?: number;
}): ReactNode {
  const { cluster, space, name } = graph;
  const [base, setBase] = useState(since);
  const after = useRead('getGeneration', { params: { cluster, space, name, generation } });
  const before = useRead(
    'getGeneration',
    { params: { cluster, space, name, generation: base } },
    { enabled: base > 0 },
  );
  const choices = Array.from({ length: Math.min(generation, MOST_CHOICES) }, (_, back) =>
    String(generation - 1 - back || NOTHING),
  );

  function between(was: GraphSchema, now: GraphSchema): ReactNode {
    const steps = stepsBetween(was, now);
    if (steps.length)
      return <Steps steps={steps} what={`The changes in generation ${generation}`} />;
    return (
      <Empty title="No difference to show">
        It differs, if at all, in a detail that only the engine records.
      </Empty>
    );
  }
  return (
    <div className="border-t bg-page">
      <div className="w-56 px-4 py-2">
        <Select
          label="Compared with generation"
          value={String(base || NOTHING)}
          choices={choices}
          onChange={(value) => setBase(Number(value) || 0)}
        />
      </div>
      <Loaded query={after} what="the generation">
        {({ schema }) =>
          base === 0 ? (
            between({}, schema)
          ) : isProblem(before.error, 'not-found') ? (
            <Empty title={`Generation ${base} is from before they were kept`} />
          ) : (
            <Loaded query={before} what="the earlier generation">
              {(earlier) => between(earlier.schema, schema)}
            </Loaded>
          )
        }
      </Loaded>
    </div>
  );
}

function authorOf({ actor, replica, generation }: GenerationRow): string {
  if (actor !== null) return `By ${actor}`;
  if (replica === null) return 'Its author is not on record';
  return generation === 1
    ? `Found on ${replica}`
    : `Made round Graphwarden, and first seen on ${replica}`;
}

/** Each schema that the graph has had. A row opens to show what changed. */
export function Generations({ graph }: { graph: GraphView }): ReactNode {
  const { cluster, space, name } = graph;
  const paged = usePaged('listGenerations', { params: { cluster, space, name } }, 6);
  const [open, setOpen] = useState<number>();
  return (
    <Panel title="Generations">
      <PagedList
        paged={paged}
        what="the generations"
        keyOf={({ generation }) => String(generation)}
        empty={<Empty title="No replica has reported the schema yet" />}
      >
        {(rows) =>
          rows.map(({ key, item }) => (
            <div key={key} className="not-first:border-t">
              <button
                type="button"
                aria-expanded={open === item.generation}
                onClick={() => setOpen(open === item.generation ? undefined : item.generation)}
                className="flex w-full flex-wrap gap-x-4 px-4 py-2 text-left -outline-offset-2 hover:bg-page"
              >
                <span className="w-26 font-medium tabular-nums">Generation {item.generation}</span>
                <span className="min-w-0 flex-1 wrap-anywhere">{authorOf(item)}</span>
                <span className="text-muted">
                  <Ago at={item.at} />
                </span>
              </button>
              {open === item.generation && (
                <Difference graph={graph} generation={item.generation} />
              )}
            </div>
          ))
        }
      </PagedList>
    </Panel>
  );
}

import type { ReactNode } from 'react';
import type { GraphSummary, ReplicaView } from '../../server/contract/state/views.ts';
import { GRAPH_COLUMN } from '../graphs/graph-columns.tsx';
import type { GridColumn } from '../grid/grid-rows.tsx';
import { shownBindingOf, shownStateOf } from '../replicas/absence.ts';
import { inWords } from '../ui/format.ts';
import { ReplicaLink } from '../ui/links.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import type { State } from '../ui/state-badge.tsx';

/** With more replicas than this, cells have room only for an icon, and a legend gives the words. */
export const ROOM_FOR_WORDS = 6;
const HEADING_LENGTH = 14;

export interface Heading {
  id: string;
  /** The worst that can be said of the replica or its bindings. */
  state: State;
}

const WORST_FIRST: State[] = ['lost', 'FAILED', 'STALE', 'unknown'];

/** Where there are too many to take in at once, the replicas in trouble come first. */
export function headingsOf(replicas: ReplicaView[]): Heading[] {
  const headings = replicas.map((replica): Heading => {
    const { id, bindings } = replica;
    const state = shownStateOf(replica);
    const fault = bindings.FAILED ? 'FAILED' : bindings.STALE ? 'STALE' : 'live';
    return { id, state: state === 'live' ? fault : state };
  });
  const rank = ({ state }: Heading): number =>
    WORST_FIRST.includes(state) ? WORST_FIRST.indexOf(state) : WORST_FIRST.length;
  return headings.length > ROOM_FOR_WORDS ? headings.sort((a, b) => rank(a) - rank(b)) : headings;
}

function NarrowHeading({ id, state }: Heading): ReactNode {
  return (
    <span title={id} className="flex flex-col-reverse items-center gap-1">
      <span className="rotate-180 [writing-mode:vertical-rl]">
        {/* Replicas' names differ at the end. */}
        <ReplicaLink id={id}>
          {id.length > HEADING_LENGTH ? `…${id.slice(1 - HEADING_LENGTH)}` : id}
        </ReplicaLink>
      </span>
      <span className="flex h-5.5">
        {state !== 'live' && <StateBadge state={state} form="icon" />}
      </span>
    </span>
  );
}

function replicaColumn(heading: Heading, narrow: boolean): GridColumn<GraphSummary> {
  const { id } = heading;
  const stateOf = ({ bindings }: GraphSummary): State | undefined => {
    const state = Object.hasOwn(bindings, id) ? bindings[id] : undefined;
    return state && shownBindingOf(state, heading.state);
  };
  return {
    name: `Replica ${id}`,
    className: narrow ? 'w-8 px-0! text-center! overflow-visible!' : 'w-32',
    heading: narrow ? (
      <NarrowHeading {...heading} />
    ) : (
      <span title={id} className="pl-1.5">
        <ReplicaLink id={id} />
      </span>
    ),
    cell: (graph) => {
      const state = stateOf(graph);
      return state && <StateBadge state={state} form={narrow ? 'icon' : 'quiet'} />;
    },
    note: (graph) => {
      const error = Object.hasOwn(graph.errors, id) ? `. ${graph.errors[id]}` : '';
      return `${graph.name} on ${id}: ${inWords(stateOf(graph) ?? 'notBound')}${error}`;
    },
  };
}

export function matrixColumns(headings: Heading[]): GridColumn<GraphSummary>[] {
  const narrow = headings.length > ROOM_FOR_WORDS;
  return [
    GRAPH_COLUMN,
    {
      name: 'State',
      className: 'w-32',
      cell: ({ state }) => <StateBadge state={state} />,
      note: ({ error }) => error,
    },
    ...headings.map((heading) => replicaColumn(heading, narrow)),
  ];
}

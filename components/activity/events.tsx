import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { ReactNode } from 'react';
import { eventType, kind } from '../../server/contract/event.ts';
import type { ListedEvent } from '../../server/contract/event.ts';
import { setParams, useChoice, useChoices, useParam } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged } from '../data/use-read.ts';
import {
  FilterBar,
  ManyFilter,
  SearchFilter,
  SelectFilter,
  SubjectFilter,
  useSubjectFilter,
} from '../ui/filters.tsx';
import { countOf, inWords } from '../ui/format.ts';
import { GraphLink, ReplicaLink } from '../ui/links.tsx';
import { Empty } from '../ui/loaded.tsx';
import { PagedList } from '../ui/paged-list.tsx';
import { PagedTable } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { Clock } from '../ui/time.tsx';

type Folded = NonNullable<ListedEvent['folded']>;

function FoldedEvents({
  event: { cluster, type, replica, at },
  folded,
}: {
  event: ListedEvent;
  folded: Folded;
}): ReactNode {
  const query = {
    cluster,
    type,
    replica: replica ?? undefined,
    search: folded.words,
    from: folded.from,
    to: at,
  };
  return (
    <PagedList
      unchanging
      paged={usePaged('listEvents', { query }, 20)}
      what="these events"
      keyOf={({ id }) => id}
      empty={<Empty title="They are no longer kept" />}
    >
      {(rows) => (
        <ol className="space-y-1 py-1 pl-5 text-muted">
          {rows.map(({ key, item }) => (
            <li key={key}>{item.message}</li>
          ))}
        </ol>
      )}
    </PagedList>
  );
}

function Message({ event }: { event: ListedEvent }): ReactNode {
  const [open, setOpen] = useState(false);
  const { message, folded } = event;
  if (!folded) return message;
  return (
    <>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex min-h-6 items-center gap-1 text-left"
      >
        <ChevronRight className={`text-muted ${open ? 'rotate-90' : ''}`} />
        Each of {countOf(folded.count, 'graph')} {folded.words}.
      </button>
      {open && <FoldedEvents event={event} folded={folded} />}
    </>
  );
}

const COLUMNS: Column<ListedEvent>[] = [
  { name: 'Time', className: 'w-36 text-xs text-muted', cell: ({ at }) => <Clock at={at} /> },
  {
    name: 'What happened',
    className: 'min-w-56 normal-nums wrap-anywhere',
    cell: (event) => <Message event={event} />,
  },
  {
    name: 'Graph',
    className: 'w-36 whitespace-nowrap',
    cell: ({ space, name, folded }) =>
      space && name && !folded ? <GraphLink graph={{ space, name }} /> : null,
  },
  {
    name: 'Replica',
    className: 'w-28',
    cell: ({ replica }) => replica && <ReplicaLink id={replica} />,
  },
  {
    name: 'Caused by',
    className: 'w-36 min-w-32 text-muted normal-nums wrap-anywhere',
    cell: ({ actor }) => actor,
  },
];

function useMoment(param: string): Date | undefined {
  const moment = new Date(useParam(param) ?? '');
  return /^\d{4}-/.test(moment.toJSON() ?? '') ? moment : undefined;
}

/** It is typed in local time, and kept in the address in UTC, so that a link means the same to everyone. */
function TimeFilter({ param, label }: { param: string; label: string }): ReactNode {
  const moment = useMoment(param);
  const local =
    moment &&
    new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  return (
    <label className="flex items-center gap-1.5 text-muted">
      {label}
      <input
        type="datetime-local"
        className="control text-ink"
        defaultValue={local}
        onChange={({ target }) => setParams({ [param]: new Date(target.value).toJSON() })}
      />
    </label>
  );
}

export function Events(): ReactNode {
  const kinds = useChoices('kind', kind.options);
  const filters = {
    kind: kinds.join() || undefined,
    type: useChoice('type', eventType.options),
    search: useParam('search'),
    from: useMoment('from')?.toISOString(),
    to: useMoment('to')?.toISOString(),
    ...useSubjectFilter(),
  };
  const paged = usePaged(
    'listEvents',
    { query: { cluster: useCluster().name, fold: 'true', ...filters } },
    50,
    { inAddress: true },
  );
  const types = eventType.options.filter(
    (type) => type === filters.type || !kinds.length || kinds.some((one) => type.startsWith(one)),
  );
  const filtered = Object.values(filters).some(Boolean);
  return (
    <>
      <FilterBar>
        <SearchFilter param="search" label="Search events" />
        <SelectFilter
          param="type"
          label="Event"
          any="Any event"
          choices={types}
          wordsFor={(type) => inWords(type.replace('.', ' '))}
        />
        <TimeFilter param="from" label="From" />
        <TimeFilter param="to" label="To" />
        <ManyFilter param="kind" label="Subject" choices={kind.options} />
        <SubjectFilter />
      </FilterBar>
      <div className="card">
        <PagedTable
          paged={paged}
          what="the events"
          keyOf={({ id }) => id}
          columns={COLUMNS}
          empty={
            <Empty
              title={filtered ? 'No event matches these filters' : 'No events are on record'}
            />
          }
          unchanging
        />
      </div>
    </>
  );
}

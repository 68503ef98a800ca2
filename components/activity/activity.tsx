import type { ReactNode } from 'react';
import { eventType, kind } from '../../server/contract/event.ts';
import type { EventSummary } from '../../server/contract/event.ts';
import { AuditTrail } from '../access/audit-trail.tsx';
import { useChoice } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged } from '../data/use-read.ts';
import { Page } from '../shell/page.tsx';
import {
  FilterBar,
  SelectFilter,
  SubjectFilter,
  TabFilter,
  useSubjectFilter,
} from '../ui/filters.tsx';
import { inWords } from '../ui/format.ts';
import { GraphLink, ReplicaLink } from '../ui/links.tsx';
import { Empty } from '../ui/loaded.tsx';
import { PagedTable } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { Clock } from '../ui/time.tsx';
import { Operations } from './operations.tsx';

function typeInWords(type: string): string {
  return inWords(type.replace('.', ' '));
}

const COLUMNS: Column<EventSummary>[] = [
  { name: 'Time', className: 'w-36 text-xs text-muted', cell: ({ at }) => <Clock at={at} /> },

  {
    name: 'What happened',
    className: 'min-w-56 normal-nums wrap-anywhere',
    cell: ({ message }) => message,
  },
  {
    name: 'Graph',
    className: 'w-36 whitespace-nowrap',
    cell: ({ space, name }) => space && name && <GraphLink graph={{ space, name }} />,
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

function Events(): ReactNode {
  const filters = {
    kind: useChoice('kind', kind.options),
    type: useChoice('type', eventType.options),
    ...useSubjectFilter(),
  };
  const paged = usePaged('listEvents', { query: { cluster: useCluster().name, ...filters } });
  const types = eventType.options.filter(
    (type) => type === filters.type || type.startsWith(filters.kind ?? ''),
  );
  const empty = (
    <Empty
      title={
        Object.values(filters).some(Boolean)
          ? 'No event matches these filters'
          : 'No events are on record'
      }
    />
  );
  return (
    <>
      <FilterBar>
        <SelectFilter param="kind" label="Subject" any="Any subject" choices={kind.options} />
        <SelectFilter
          param="type"
          label="Event"
          any="Any event"
          choices={types}
          wordsFor={typeInWords}
        />
        <SubjectFilter />
      </FilterBar>
      <div className="card">
        <PagedTable
          paged={paged}
          what="the events"
          keyOf={({ id }) => id}
          columns={COLUMNS}
          empty={empty}
          unchanging
        />
      </div>
    </>
  );
}

const VIEWS = [
  { value: undefined, label: 'Events' },
  { value: 'operations', label: 'Operations' },
  { value: 'audit', label: 'Audit trail' },
];

export function Activity(): ReactNode {
  const view = useChoice('view', ['operations', 'audit']);
  return (
    <Page
      title="Activity"
      actions={<TabFilter param="view" label="View" current={view} tabs={VIEWS} />}
    >
      {view === undefined && <Events />}
      {view === 'operations' && (
        <div className="card">
          <Operations />
        </div>
      )}
      {view === 'audit' && <AuditTrail />}
    </Page>
  );
}

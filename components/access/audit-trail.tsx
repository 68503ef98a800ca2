import { CircleX } from 'lucide-react';
import type { ReactNode } from 'react';
import { isAudited, outcomeOf } from '../../server/contract/api/access.ts';
import type { AuditEntry } from '../../server/contract/api/access.ts';
import { routes } from '../../server/contract/routes.ts';
import { useChoice, useParam } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged } from '../data/use-read.ts';
import { FilterBar, SearchFilter, SelectFilter } from '../ui/filters.tsx';
import { inWords } from '../ui/format.ts';
import { Empty } from '../ui/loaded.tsx';
import { PagedTable } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';
import { Clock } from '../ui/time.tsx';

const POLL_MS = 3000;

const ACTIONS = Object.entries(routes)
  .flatMap(([name, route]) => (isAudited(route) ? name : []))
  .sort();

const TEXT = 'normal-nums wrap-anywhere';

const COLUMNS: Column<AuditEntry>[] = [
  {
    name: 'Time',
    className: 'w-36 text-xs text-muted max-sm:hidden',
    cell: ({ at }) => <Clock at={at} />,
  },
  { name: 'Who', className: `w-40 min-w-28 max-sm:hidden ${TEXT}`, cell: ({ actor }) => actor },
  {
    name: 'Action',
    className: 'w-40 whitespace-nowrap max-sm:hidden',
    cell: ({ action }) => inWords(action),
  },
  {
    name: 'Subject',
    className: TEXT,
    cell: ({ at, actor, action, subject, cluster, detail }) => (
      <>
        <span className="block font-medium sm:hidden">{inWords(action)}</span>
        {subject ?? cluster} <span className="text-muted">{detail}</span>
        <span className="block text-xs text-muted sm:hidden">
          {actor}, <Clock at={at} />
        </span>
      </>
    ),
  },
  {
    name: 'Outcome',
    className: 'w-24 sm:w-40',
    cell: (entry) => (
      <span
        className={`flex items-center gap-1 ${(entry.status ?? 0) >= 400 ? 'font-semibold text-bad' : ''}`}
      >
        {(entry.status ?? 0) >= 400 && <CircleX />}
        {inWords(outcomeOf(entry))}
      </span>
    ),
  },
  {
    name: 'From',
    className: 'w-32 text-xs text-muted max-lg:hidden',
    cell: ({ address }) => address,
  },
];

/** Who asked for what in this cluster, with the changes of tokens and sessions. */
export function AuditTrail(): ReactNode {
  const filters = { actor: useParam('actor'), action: useChoice('action', ACTIONS) };
  const paged = usePaged('listAudit', { query: { cluster: useCluster().name, ...filters } }, 50, {
    everyMs: POLL_MS,
    inAddress: true,
  });

  const filtered = Object.values(filters).some(Boolean);
  return (
    <>
      <FilterBar>
        <SearchFilter param="actor" label="Who" />
        <SelectFilter param="action" label="Action" any="Any action" choices={ACTIONS} />
      </FilterBar>
      <div className="card">
        <PagedTable
          paged={paged}
          what="the audit trail"
          keyOf={({ id }) => String(id)}
          columns={COLUMNS}
          empty={
            <Empty
              title={
                filtered ? 'No entry matches these filters' : 'Nobody has changed anything yet'
              }
            />
          }
          unchanging
        />
      </div>
    </>
  );
}

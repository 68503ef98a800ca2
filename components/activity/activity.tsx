import type { ReactNode } from 'react';
import { AuditTrail } from '../access/audit-trail.tsx';
import { useChoice } from '../data/address.ts';
import { Page } from '../shell/page.tsx';
import { TabFilter } from '../ui/filters.tsx';
import { Events } from './events.tsx';
import { Operations } from './operations.tsx';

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

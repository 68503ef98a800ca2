import type { ReactNode } from 'react';
import { finding, severity } from '../../server/contract/finding.ts';
import { History } from '../activity/history.tsx';
import { addressOf, useChoice, useParam } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged, useRead } from '../data/use-read.ts';
import { Page } from '../shell/page.tsx';
import {
  FilterBar,
  SearchFilter,
  SelectFilter,
  SubjectFilter,
  TabFilter,
  useSubjectFilter,
} from '../ui/filters.tsx';
import { inWords } from '../ui/format.ts';
import { AllClear, Empty, Loaded } from '../ui/loaded.tsx';
import { AlertCard } from './alert-card.tsx';
import { AlertList } from './alert-list.tsx';

const KINDS = finding.shape.kind.options;

function AllAlerts(): ReactNode {
  const cluster = useCluster();
  const state = useChoice('state', ['resolved'] as const);
  const filters = {
    search: useParam('search'),
    kind: useChoice('kind', KINDS),
    severity: useChoice('severity', severity.options),
    ...useSubjectFilter(),
  };
  const paged = usePaged(
    'listAlerts',
    { query: { cluster: cluster.name, state: state ?? 'open', ...filters } },
    25,
  );
  const unfiltered = state ? <Empty title="No past alerts" /> : <AllClear>No open alerts</AllClear>;
  return (
    <Page title="Alerts">
      <FilterBar>
        <SearchFilter param="search" label="Search alerts" />
        <TabFilter
          param="state"
          label="State"
          current={state}
          tabs={[
            { value: undefined, label: 'Open', count: cluster.alerts.open },
            { value: 'resolved', label: 'Past' },
          ]}
        />
        <SelectFilter
          param="severity"
          label="Severity"
          any="Any severity"
          choices={severity.options}
        />
        <SelectFilter param="kind" label="Kind" any="Any kind" choices={KINDS} />
        <SubjectFilter />
      </FilterBar>
      <div className="card">
        <AlertList
          paged={paged}
          empty={
            Object.values(filters).some(Boolean) ? (
              <Empty title="No alert matches these filters" />
            ) : (
              unfiltered
            )
          }
        />
      </div>
    </Page>
  );
}

function OneAlert({ id }: { id: string }): ReactNode {
  const query = useRead('getAlert', { params: { id } });
  const alert = query.data;
  const about = alert?.graph ?? (alert?.replica && { replica: alert.replica });
  return (
    <Page
      title={alert ? inWords(alert.kind) : 'Alert'}
      parent={{ label: 'Alerts', href: addressOf.page('/alerts/', useCluster().name) }}
    >
      <div className="card">
        <Loaded
          query={query}
          what="the alert"
          missing={
            <Empty title="There is no such alert">Resolved alerts are kept only for a while.</Empty>
          }
        >
          {(alert) => <AlertCard alert={alert} />}
        </Loaded>
      </div>
      {about && <History about={about} />}
    </Page>
  );
}

export function Alerts(): ReactNode {
  const id = useParam('id');
  return id ? <OneAlert id={id} /> : <AllAlerts />;
}

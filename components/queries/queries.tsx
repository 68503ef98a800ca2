import type { ReactNode } from 'react';
import { DEFAULT_SPACE } from '../../server/contract/names.ts';
import { useChoice } from '../data/address.ts';
import { Page } from '../shell/page.tsx';
import { FilterBar, SubjectFilter, TabFilter, useSubjectFilter } from '../ui/filters.tsx';
import { DigestOrder, Digests, SlowLog } from './digests.tsx';
import { GuardsView } from './guards.tsx';
import { OpenRequests } from './open-requests.tsx';
import { TrafficCharts } from './traffic-charts.tsx';

const VIEWS = [
  { value: undefined, label: 'Running now' },
  { value: 'digests', label: 'Digests' },
  { value: 'slow', label: 'Slow log' },
  { value: 'guards', label: 'Guards' },
];

export function Queries(): ReactNode {
  const view = useChoice('view', ['digests', 'slow', 'guards']);
  const { space = DEFAULT_SPACE, name, replica } = useSubjectFilter();
  const graph = name === undefined ? undefined : { space, name };
  return (
    <Page title="Queries" actions={(graph || replica) && <SubjectFilter />}>
      <TrafficCharts of={graph ?? { replica }} />
      <FilterBar>
        <TabFilter param="view" label="View" current={view} tabs={VIEWS} />
        {view === 'digests' && <DigestOrder />}
        {view && replica && <p className="text-muted">This is of all replicas.</p>}
      </FilterBar>
      {view === undefined && <OpenRequests filter={{ ...graph, replica }} />}
      {view === 'digests' && <Digests graph={graph} />}
      {view === 'slow' && <SlowLog graph={graph} />}
      {view === 'guards' && <GuardsView graph={graph} />}
    </Page>
  );
}

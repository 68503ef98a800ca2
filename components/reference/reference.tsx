import { useQuery } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { ProblemError } from '../../server/contract/api/problem.ts';
import { API_ROOT } from '../../server/contract/api/route.ts';
import { WATCH_PATH } from '../../server/contract/api/watch.ts';
import { useParam } from '../data/address.ts';
import { origin } from '../data/api.ts';
import { Page } from '../shell/page.tsx';
import { buttonClass } from '../ui/button.tsx';
import { FilterBar, SearchFilter } from '../ui/filters.tsx';
import { EmptyCard, Loaded } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { Fields, Prose } from './fields.tsx';
import { fieldsOf, topicsOf } from './openapi.ts';
import type { Description } from './openapi.ts';
import { OperationRow } from './operation.tsx';

const ADDRESS = `${API_ROOT}/openapi.json`;
const DEADLINE_MS = 10_000;

async function readDescription(): Promise<Description> {
  const response = await fetch(ADDRESS, { signal: AbortSignal.timeout(DEADLINE_MS) });
  if (!response.ok)
    throw new ProblemError('unavailable', `${ADDRESS} answered ${response.status}.`);
  return (await response.json()) as Description;
}

function Topics({ description }: { description: Description }): ReactNode {
  const search = useParam('search');
  const linked = useParam('operation');
  const topics = topicsOf(description, search);
  return (
    <div className="space-y-4">
      {!topics.length && <EmptyCard title="No route matches this search" />}
      {topics.map(([topic, operations]) => (
        <Panel key={topic} title={topic}>
          <div>
            {operations.map((operation) => (
              <OperationRow
                key={operation.operationId}
                operation={operation}
                description={description}
                linked={operation.operationId === linked}
              />
            ))}
          </div>
        </Panel>
      ))}
      {!search && (
        <Panel title="Problems">
          <div className="px-4 py-3">
            <p className="pb-2 text-muted">Every error has this body, as RFC 9457 describes.</p>
            <Fields fields={fieldsOf({ $ref: 'Problem' }, description)} description={description} />
          </div>
        </Panel>
      )}
    </div>
  );
}

export function Reference(): ReactNode {
  const query = useQuery({ queryKey: ['openapi', {}], queryFn: readDescription });
  const download = (
    <a href={ADDRESS} download className={buttonClass()}>
      <Download /> OpenAPI description
    </a>
  );
  return (
    <Page title="API reference" actions={download}>
      <p className="max-w-3xl text-muted wrap-anywhere">
        <Prose>
          {`The routes are under \`${origin}${API_ROOT}\`. Where tokens are in use, send one as \`Authorization: Bearer\`; each route names the role that it needs. Changes come over the WebSocket \`${WATCH_PATH}\`.`}
        </Prose>
      </p>
      <FilterBar>
        <SearchFilter param="search" label="Search the routes" />
      </FilterBar>
      <Loaded query={query} what="the API’s description">
        {(description) => <Topics description={description} />}
      </Loaded>
    </Page>
  );
}

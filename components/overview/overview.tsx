import type { ReactNode } from 'react';
import { NewGraph } from '../graphs/graph-controls.tsx';
import { Gateways } from '../replicas/gateways.tsx';
import { Page } from '../shell/page.tsx';
import { DeliveryFailures } from './delivery-failures.tsx';
import { Headline } from './headline.tsx';
import { OpenAlerts } from './open-alerts.tsx';
import { ReplicaMatrix } from './replica-matrix.tsx';

export function Overview(): ReactNode {
  return (
    <Page title="Overview" actions={<NewGraph />}>
      <DeliveryFailures />
      <div className="grid gap-4 lg:grid-cols-[21rem_1fr]">
        <Headline />
        <OpenAlerts />
      </div>
      <ReplicaMatrix />
      <Gateways />
    </Page>
  );
}

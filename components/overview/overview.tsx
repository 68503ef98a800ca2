import Link from 'next/link';
import type { ReactNode } from 'react';
import { AlertList } from '../alerts/alert-list.tsx';
import { addressOf } from '../data/address.ts';
import { useIsOld } from '../data/age.tsx';
import { useCluster } from '../data/cluster.ts';
import { usePaged } from '../data/use-read.ts';
import { NewGraph } from '../graphs/graph-controls.tsx';
import { Gateways } from '../replicas/gateways.tsx';
import { Page } from '../shell/page.tsx';
import { buttonClass } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';
import { MoreLink } from '../ui/links.tsx';
import { AllClear } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { ReplicaMatrix } from './replica-matrix.tsx';
import { verdictOf } from './verdict.ts';

function Headline(): ReactNode {
  const cluster = useCluster();
  const { tone, title, detail } = verdictOf(cluster);
  if (useIsOld()) {
    return (
      <Callout tone="neutral" title="The cluster’s state is not known">
        When last heard: {tone === 'good' ? detail : title}
      </Callout>
    );
  }
  const failures = (
    <Link href={addressOf.page('/failures/', cluster.name)} className={buttonClass()}>
      See failures
    </Link>
  );
  return (
    <Callout tone={tone} title={title} actions={tone === 'bad' && failures}>
      <p className="text-muted tabular-nums">{detail}</p>
    </Callout>
  );
}

function OpenAlerts(): ReactNode {
  const { name, alerts } = useCluster();
  const paged = usePaged('listAlerts', { query: { cluster: name, state: 'open' } }, 4);
  if (!alerts.open) return null;
  return (
    <Panel title="Open alerts" aside={<MoreLink path="/alerts/">All alerts</MoreLink>}>
      <AlertList paged={paged} empty={<AllClear>No open alerts</AllClear>} />
    </Panel>
  );
}

export function Overview(): ReactNode {
  return (
    <Page title="Overview" actions={<NewGraph />}>
      <Headline />
      <OpenAlerts />
      <ReplicaMatrix />
      <Gateways />
    </Page>
  );
}

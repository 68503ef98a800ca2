import type { ComponentType, ReactNode } from 'react';
import type { Alert } from '../../server/contract/alert.ts';
import type { GraphName } from '../../server/contract/names.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged, useRead } from '../data/use-read.ts';
import type { Paged } from '../data/use-read.ts';
import { PagedList } from '../ui/paged-list.tsx';
import { Panel } from '../ui/panel.tsx';
import { AlertCard } from './alert-card.tsx';

type Card = ComponentType<{ alert: Alert }>;

/** An alert that has left its list while it was being read says what became of it. */
function ListedAlert({
  alert,
  gone,
  card: Card,
}: {
  alert: Alert;
  gone: boolean;
  card: Card;
}): ReactNode {
  const { data } = useRead('getAlert', { params: { id: alert.id } }, { enabled: gone });
  return <Card alert={(gone && data) || alert} />;
}

interface Props {
  paged: Paged<Alert>;
  empty: ReactNode;
  card?: Card;
}

export function AlertList({ paged, empty, card = AlertCard }: Props): ReactNode {
  return (
    <PagedList paged={paged} what="the alerts" keyOf={({ id }) => id} empty={empty}>
      {(rows) =>
        rows.map(({ key, item, gone }) => (
          <ListedAlert key={key} alert={item} gone={gone} card={card} />
        ))
      }
    </PagedList>
  );
}

/** The open alerts of one graph or replica. It takes no room while there are none. */
export function RelatedAlerts({ about }: { about: GraphName | { replica: string } }): ReactNode {
  const paged = usePaged(
    'listAlerts',
    { query: { cluster: useCluster().name, state: 'open', ...about } },
    3,
  );
  if (!paged.query.error && !paged.query.data?.total) return null;
  return (
    <Panel title="Open alerts">
      <AlertList paged={paged} empty={null} />
    </Panel>
  );
}

import type { ReactNode } from 'react';
import type { Alert } from '../../server/contract/alert.ts';
import { OperatorOnly } from '../access/role.tsx';
import { Remedy } from '../alerts/alert-controls.tsx';
import { AlertList } from '../alerts/alert-list.tsx';
import { addressOf } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged } from '../data/use-read.ts';
import { ROW } from '../keyboard/rows.ts';
import { formatCount } from '../ui/format.ts';
import { MoreLink, TextLink } from '../ui/links.tsx';
import { AllClear } from '../ui/loaded.tsx';
import { Panel } from '../ui/panel.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { Ago } from '../ui/time.tsx';

function AlertLine({ alert }: { alert: Alert }): ReactNode {
  const { cluster, id, summary, detail, advice, since, resolvedAt } = alert;
  const muted = alert.acknowledged ? 'Acknowledged' : alert.silenced && 'Silenced';
  return (
    <article
      {...ROW}
      aria-label={summary}
      className="flex h-21 items-center gap-3 px-4 not-first:border-t sm:h-14"
    >
      <div className="flex w-21 shrink-0 flex-col items-start gap-0.5 text-xs text-muted">
        <StateBadge state={resolvedAt ? 'resolved' : alert.severity} />
        <span className="pl-1.5">
          <Ago at={since} />
        </span>
      </div>
      <div className="min-w-0 flex-1 space-y-0.5">
        <p title={summary} className="line-clamp-2 wrap-anywhere sm:line-clamp-1">
          <TextLink href={addressOf.alert(cluster, id)}>{summary}</TextLink>
        </p>
        <p title={detail ?? advice} className="truncate text-xs text-muted">
          {muted && <span className="font-medium text-ink">{muted}. </span>}
          {detail ? <samp>{detail}</samp> : advice}
        </p>
      </div>
      {!resolvedAt && (
        <div className="empty:hidden max-sm:hidden">
          <OperatorOnly>
            <Remedy alert={alert} />
          </OperatorOnly>
        </div>
      )}
    </article>
  );
}

/** It has one height however many alerts are open, so that a new one moves nothing below it. */
export function OpenAlerts(): ReactNode {
  const { name, alerts } = useCluster();
  const paged = usePaged('listAlerts', { query: { cluster: name, state: 'open' } }, 10);
  const all = alerts.open > 1 ? `All ${formatCount(alerts.open)} alerts` : 'All alerts';
  return (
    <Panel title="Open alerts" aside={<MoreLink path="/alerts/">{all}</MoreLink>}>
      <div className="h-42 overflow-y-auto rounded-b-lg">
        <AlertList
          paged={paged}
          card={AlertLine}
          empty={
            <div className="grid h-42 place-items-center">
              <AllClear>No open alerts</AllClear>
            </div>
          }
        />
      </div>
    </Panel>
  );
}

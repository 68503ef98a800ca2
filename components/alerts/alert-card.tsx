import type { ReactNode } from 'react';
import type { Alert } from '../../server/contract/alert.ts';
import { lastedMs } from '../../server/contract/alert.ts';
import { addressOf } from '../data/address.ts';
import { ROW } from '../keyboard/rows.ts';
import { EngineMessage } from '../ui/callout.tsx';
import { countOf, formatSpan } from '../ui/format.ts';
import { GraphLink, ReplicaLink, TextLink } from '../ui/links.tsx';
import { StateBadge, Tag } from '../ui/state-badge.tsx';
import { Ago, Clock } from '../ui/time.tsx';
import { AlertControls } from './alert-controls.tsx';

function Muted({ how, mute }: { how: string; mute: Alert['silenced'] }): ReactNode {
  return (
    mute && (
      <Tag>
        <span>
          {how} by {mute.by} until <Clock at={mute.until} />
        </span>
      </Tag>
    )
  );
}

/** What is wrong, where, since when, in the engine's words, and what to do. */
export function AlertCard({ alert }: { alert: Alert }): ReactNode {
  const { cluster, id, summary, graph, replica, gateway, since, resolvedAt, recurrences } = alert;
  return (
    <article
      {...ROW}
      aria-label={summary}
      className="flex flex-col items-start gap-x-3 gap-y-2 px-4 py-3 not-first:border-t sm:flex-row"
    >
      <div className="w-21 shrink-0">
        <StateBadge state={resolvedAt ? 'resolved' : alert.severity} />
      </div>
      <div className="grid w-full min-w-0 flex-1 gap-x-6 gap-y-1.5 wrap-anywhere xl:grid-cols-[1fr_auto]">
        <div className="space-y-0.5">
          <p className="text-[14px] leading-5.5">
            <TextLink href={addressOf.alert(cluster, id)}>{summary}</TextLink>
          </p>
          <div className="flex flex-wrap items-center gap-x-4 text-xs leading-6 text-muted [&_a]:text-ink">
            {graph && (
              <span>
                Graph <GraphLink graph={graph} />
              </span>
            )}
            {replica && (
              <span>
                Replica <ReplicaLink id={replica} />
              </span>
            )}
            {gateway && <span>Gateway {gateway}</span>}
            <span>
              Began <Ago at={since} /> (<Clock at={since} />)
            </span>
            {resolvedAt && (
              <span>
                Lasted {formatSpan(lastedMs(alert, resolvedAt))}
                {alert.reopened && ' in all'}
              </span>
            )}
            {recurrences > 0 && (
              <span>
                Came back {countOf(recurrences, 'time')}
                {alert.reopened && (
                  <>
                    , last <Ago at={alert.reopened.at} />
                  </>
                )}
              </span>
            )}
            {!resolvedAt && <Muted how="Acknowledged" mute={alert.acknowledged} />}
            {!resolvedAt && <Muted how="Silenced" mute={alert.silenced} />}
          </div>
        </div>
        <div className="space-y-2 empty:hidden xl:col-span-2">
          {alert.peak && alert.peak.summary !== summary && (
            <p className="text-muted">At its worst: {alert.peak.summary}</p>
          )}
          {alert.detail && <EngineMessage>{alert.detail}</EngineMessage>}
          {!resolvedAt && (
            <p className="max-w-4xl text-muted">
              <span className="font-medium text-ink">What to do:</span> {alert.advice}{' '}
              <a
                href={`/runbook#${alert.kind}`}
                target="_blank"
                className="link whitespace-nowrap underline"
              >
                Runbook
              </a>
            </p>
          )}
        </div>
        {!resolvedAt && (
          <div className="empty:hidden max-xl:mt-1 xl:col-start-2 xl:row-start-1">
            <AlertControls alert={alert} />
          </div>
        )}
      </div>
    </article>
  );
}

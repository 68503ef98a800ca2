import Link from 'next/link';
import type { ReactNode } from 'react';
import { addressOf } from '../data/address.ts';
import { useIsOld } from '../data/age.tsx';
import { useCluster } from '../data/cluster.ts';
import { ToneIcon } from '../ui/callout.tsx';
import { formatCount, sumOf } from '../ui/format.ts';
import { TONES } from '../ui/state-badge.tsx';
import { verdictOf } from './verdict.ts';

function Share({ name, part, whole }: { name: string; part: number; whole: number }): ReactNode {
  return (
    <div>
      <dt className="text-xs text-muted">{name}</dt>
      <dd className="whitespace-nowrap text-muted">
        <span className="text-lg font-semibold text-ink">{formatCount(part)}</span> of{' '}
        {formatCount(whole)}
      </dd>
    </div>
  );
}

export function Headline(): ReactNode {
  const cluster = useCluster();
  const { graphs, replicas } = cluster;
  const verdict = verdictOf(cluster);
  const old = useIsOld();
  const tone = old ? 'neutral' : verdict.tone;
  const title = verdict.troubles.length ? 'Needs attention' : verdict.title;
  return (
    <div
      data-tone={tone}
      className={`flex h-44 gap-2.5 rounded-lg px-4 py-3 lg:h-auto ${TONES[tone].fill}`}
    >
      <ToneIcon tone={tone} className="mt-1 size-4" />
      <div className="flex min-w-0 flex-1 flex-col gap-1">
        <p role="status" className="text-base font-semibold">
          {old ? 'The cluster’s state is not known' : title}
        </p>
        <ul className="flex flex-wrap content-start gap-x-4 leading-6 tabular-nums">
          {old && !cluster.detachment && <li className="w-full text-muted">When last heard:</li>}
          {verdict.tone === 'good' && (
            <li className="leading-5 text-muted">
              {old
                ? 'Nothing needed attention.'
                : 'No alert is open, and no graph or replica is in trouble.'}
            </li>
          )}
          {verdict.troubles.map(({ words, path, filters }) => (
            <li key={words}>
              <Link
                href={addressOf.page(path, cluster.name, filters)}
                prefetch={false}
                className="inline-block underline decoration-muted/50 underline-offset-3 hover:decoration-ink"
              >
                {words}
              </Link>
            </li>
          ))}
        </ul>
        <dl className="mt-auto grid grid-cols-2 gap-3">
          <Share name="Graphs fully ready" part={graphs.READY} whole={sumOf(graphs)} />
          <Share name="Replicas in service" part={replicas.live} whole={sumOf(replicas)} />
        </dl>
      </div>
    </div>
  );
}

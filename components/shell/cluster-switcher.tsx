import { Check, ChevronsUpDown } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ClusterView } from '../../server/contract/state/views.ts';
import { addressOf } from '../data/address.ts';
import { useIsOld } from '../data/age.tsx';
import { verdictOf } from '../overview/verdict.ts';
import { ToneIcon } from '../ui/callout.tsx';
import { countOf } from '../ui/format.ts';
import { Menu } from '../ui/menu.tsx';
import { TONES } from '../ui/state-badge.tsx';
import { useVisit } from './visit.ts';

interface Props {
  clusters: ClusterView[];
  current: ClusterView | undefined;
  /** The page to open in the other cluster. */
  path: string;
}

const BOX = 'flex w-full items-center gap-2 rounded-md bg-sunken px-2.5 py-1.5 text-left';

function Choice({ cluster, chosen }: { cluster: ClusterView; chosen: boolean }): ReactNode {
  const { tone, title, detail, troubles } = verdictOf(cluster);
  const words = troubles.length ? title : detail;
  return (
    <span className="flex w-80 max-w-[80vw] gap-2.5 py-1.5">
      <ToneIcon tone={tone} />
      <span className="min-w-0 flex-1">
        <span className="block truncate font-medium">
          {cluster.name} <span className="text-xs font-normal text-muted">{cluster.engine}</span>
        </span>
        <span className={`block text-xs ${tone === 'good' ? 'text-muted' : TONES[tone].text}`}>
          {useIsOld() ? `When last heard: ${words}` : words}
        </span>
      </span>
      {chosen && <Check className="mt-0.5" />}
    </span>
  );
}

export function ClusterSwitcher({ clusters, current, path }: Props): ReactNode {
  const visit = useVisit();
  if (!clusters.length) return null;
  const elsewhere = clusters
    .filter((cluster) => cluster !== current)
    .map((cluster) => ({ name: cluster.name, tone: verdictOf(cluster).tone }))
    .filter(({ tone }) => tone === 'bad' || tone === 'warn');
  const [first, second] = elsewhere;
  const worst = elsewhere.some(({ tone }) => tone === 'bad') ? 'bad' : 'warn';
  const label = (
    <span className="min-w-0 flex-1">
      <span className="block truncate font-medium">{current?.name ?? 'Choose a cluster'}</span>
      {first ? (
        <span className={`flex items-center gap-1 text-xs ${TONES[worst].text}`}>
          <ToneIcon tone={worst} className="size-3" />
          <span className="truncate">
            Trouble in {second ? countOf(elsewhere.length, 'other') : first.name}
          </span>
        </span>
      ) : (
        <span className="block truncate text-xs text-muted">
          {current?.engine ?? countOf(clusters.length, 'cluster')}
        </span>
      )}
    </span>
  );
  if (current && clusters.length === 1) return <div className={BOX}>{label}</div>;
  return (
    <Menu
      heading="Clusters"
      trigger={
        <button type="button" className={`${BOX} ring-edge hover:ring`}>
          <span className="sr-only">Cluster:</span>
          {label}
          <ChevronsUpDown className="text-muted" />
        </button>
      }
      items={clusters.map((cluster) => ({
        key: cluster.name,
        select: () => visit(addressOf.page(path, cluster.name)),
        label: <Choice cluster={cluster} chosen={cluster === current} />,
      }))}
    />
  );
}

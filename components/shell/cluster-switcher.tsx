import { Check, ChevronsUpDown } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import type { ClusterView } from '../../server/contract/views.ts';
import { addressOf } from '../data/address.ts';
import { countOf } from '../ui/format.ts';
import { Menu } from '../ui/menu.tsx';

interface Props {
  clusters: ClusterView[];
  current: ClusterView | undefined;
  /** The page to open in the other cluster. */
  path: string;
}

const BOX = 'flex w-full items-center gap-2 rounded-md bg-sunken px-2.5 py-1.5 text-left';

export function ClusterSwitcher({ clusters, current, path }: Props): ReactNode {
  const router = useRouter();
  if (!clusters.length) return null;
  const label = (
    <span className="min-w-0 flex-1">
      <span className="block truncate font-medium">{current?.name ?? 'Choose a cluster'}</span>
      <span className="hidden truncate text-xs text-muted md:block">{current?.engine}</span>
    </span>
  );
  if (current && clusters.length === 1) return <div className={BOX}>{label}</div>;
  return (
    <Menu
      heading="Clusters"
      trigger={
        <button type="button" className={`${BOX} hover:bg-line`}>
          <span className="sr-only">Cluster:</span>
          {label}
          <ChevronsUpDown className="text-muted" />
        </button>
      }
      items={clusters.map(({ name, alerts }) => ({
        key: name,
        select: () => router.push(addressOf.page(path, name)),
        label: (
          <>
            <Check className={name === current?.name ? undefined : 'invisible'} />
            <span className="flex-1">{name}</span>
            {alerts.open > 0 && (
              <span className="text-xs text-bad">{countOf(alerts.open, 'alert')}</span>
            )}
          </>
        ),
      }))}
    />
  );
}

import { use } from 'react';
import type { ReactNode } from 'react';
import { ClusterContext } from '../data/cluster.ts';
import { useConnection } from '../data/live.tsx';
import { TextLink } from '../ui/links.tsx';

interface Props {
  title: string;
  parent?: { label: string; href: string };
  /** Shown beside the title. */
  badges?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** A page's heading, and its tab title, which counts the open alerts. */
export function Page({ title, parent, badges, actions, children }: Props): ReactNode {
  const cluster = use(ClusterContext);
  const lost = useConnection().state === 'lost';
  const open = cluster?.alerts.open;
  const prefix = lost ? '(offline) ' : open ? `(${open}) ` : '';
  return (
    <div className="space-y-4">
      <title>{prefix + [title, cluster?.name, 'Graphwarden'].filter(Boolean).join(' · ')}</title>
      <div className="flex min-h-8 flex-wrap items-center gap-x-2.5 gap-y-2">
        {parent && (
          <span className="flex gap-2.5 text-lg text-muted">
            <TextLink href={parent.href}>{parent.label}</TextLink>
            <span aria-hidden>/</span>
          </span>
        )}
        <h1 className="min-w-0 text-lg font-semibold tracking-tight wrap-anywhere">{title}</h1>
        {badges}
        {actions && <div className="ml-auto flex flex-wrap gap-2">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

import { ArrowRight } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { DEFAULT_SPACE } from '../../server/contract/names.ts';
import type { GraphName } from '../../server/contract/names.ts';
import { addressOf } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { useTabIndex } from './tab-stop.ts';

/** It does not prefetch, as a list has one in every row. */
export function TextLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <Link href={href} prefetch={false} tabIndex={useTabIndex()} className="link">
      {children}
    </Link>
  );
}

export function GraphLink({ graph }: { graph: GraphName }): ReactNode {
  return (
    <TextLink href={addressOf.graph(useCluster().name, graph)}>
      {graph.space !== DEFAULT_SPACE && (
        <span className="font-normal text-muted">{graph.space}/</span>
      )}
      {graph.name}
    </TextLink>
  );
}

export function ReplicaLink({ id, children = id }: { id: string; children?: string }): ReactNode {
  return (
    <span className="whitespace-nowrap">
      <TextLink href={addressOf.replica(useCluster().name, id)}>{children}</TextLink>
    </span>
  );
}

interface MoreProps {
  path: string;
  filters?: Record<string, string>;
  children: string;
}

/** Leads from a panel to the page that has all of it. */
export function MoreLink({ path, filters, children }: MoreProps): ReactNode {
  return (
    <Link
      href={addressOf.page(path, useCluster().name, filters)}
      prefetch={false}
      className="link inline-flex h-6 items-center gap-1 text-xs text-muted"
    >
      {children} <ArrowRight />
    </Link>
  );
}

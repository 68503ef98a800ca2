import { ArrowRight } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { DEFAULT_SPACE } from '../../server/contract/names.ts';
import type { GraphName } from '../../server/contract/names.ts';
import { addressOf } from '../data/address.ts';
import { useCluster } from '../data/cluster.ts';
import { nameOfGraph } from './format.ts';
import { useTabIndex } from './tab-stop.ts';

/** It does not prefetch, as a list has one in every row. */
export function TextLink({
  href,
  label,
  children,
}: {
  href: string;
  label?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Link href={href} aria-label={label} prefetch={false} tabIndex={useTabIndex()} className="link">
      {children}
    </Link>
  );
}

/** Names in a fleet mostly differ in their last few characters. */
const KEPT_END = 8;

/** With `cut`, a name that has no room loses its middle. */
export function GraphLink({ graph, cut = false }: { graph: GraphName; cut?: boolean }): ReactNode {
  const [href, name] = [addressOf.graph(useCluster().name, graph), nameOfGraph(graph)];
  if (cut && name.length > 2 * KEPT_END) {
    return (
      <TextLink href={href} label={name}>
        <span className="flex">
          <span className="truncate">{name.slice(0, -KEPT_END)}</span>
          <span>{name.slice(-KEPT_END)}</span>
        </span>
      </TextLink>
    );
  }
  return (
    <TextLink href={href}>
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

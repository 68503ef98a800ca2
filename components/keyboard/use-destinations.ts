import { useQueries } from '@tanstack/react-query';
import { Boxes, Plus, Server, Waypoints } from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import type { ClusterView } from '../../server/contract/state/views.ts';
import { useCanOperate } from '../access/role.tsx';
import { addressOf } from '../data/address.ts';
import { useReplicas } from '../data/replicas.ts';
import { readOptions } from '../data/use-read.ts';
import { shownStateOf } from '../replicas/absence.ts';
import { SECTIONS } from '../shell/sections.ts';
import { nameOfGraph } from '../ui/format.ts';
import type { State } from '../ui/state-badge.tsx';

export interface Destination {
  href: string;
  label: string;
  icon: LucideIcon;
  /** What it is, and where. */
  kind: string;
  state?: State;
}

const EACH = 8;
const SHOWN = 30;

/** The pages, clusters, replicas and graphs whose names hold `typed`, the closest first. */
export function useDestinations(
  typed: string,
  clusters: ClusterView[],
  current: ClusterView | undefined,
): { destinations: Destination[]; searching: boolean; error: Error | undefined } {
  const search = typed.trim().toLowerCase();
  const here = current?.name ?? '';
  const others = clusters.filter((cluster) => cluster !== current);
  const graphs = useQueries({
    queries: (search ? [...(current ? [current] : []), ...others] : []).map(({ name }) =>
      readOptions('listGraphSummaries', {
        params: { cluster: name },
        query: { search, sort: 'match', limit: EACH },
      }),
    ),
  });
  const replicas = useReplicas(here, current !== undefined);

  const creation = { label: 'New graph', path: '/graphs/new/', icon: Plus };
  const pages = [...SECTIONS, ...(useCanOperate() ? [creation] : [])];
  const named: Destination[] = [
    ...pages.map(({ label, path, icon }) => ({
      href: addressOf.page(path, here),
      label,
      icon,
      kind: 'Page',
    })),
    ...others.map(({ name }) => ({
      href: addressOf.page('/', name),
      label: name,
      icon: Boxes,
      kind: 'Cluster',
    })),
    ...(search ? (replicas.data?.items ?? []) : []).map((replica) => ({
      href: addressOf.replica(here, replica.id),
      label: replica.id,
      icon: Server,
      kind: 'Replica',
      state: shownStateOf(replica),
    })),
  ];
  const found = graphs
    .flatMap(({ data }) => data?.items ?? [])
    .map((graph) => ({
      href: addressOf.graph(graph.cluster, graph),
      label: nameOfGraph(graph),
      icon: Waypoints,
      kind: graph.cluster === here ? 'Graph' : `Graph in ${graph.cluster}`,
      state: graph.state,
    }));
  const distance = ({ label }: Destination): number => {
    const name = label.toLowerCase().replace(/^.*\//, '');
    return name === search ? 0 : name.startsWith(search) ? 1 : 2;
  };
  return {
    destinations: [...named.filter(({ label }) => label.toLowerCase().includes(search)), ...found]
      .sort((a, b) => distance(a) - distance(b))
      .slice(0, SHOWN),
    searching: graphs.some(({ isPending }) => isPending) || replicas.isLoading,
    error: graphs.find(({ error }) => error)?.error ?? undefined,
  };
}

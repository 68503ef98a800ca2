import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { UseQueryOptions, UseQueryResult } from '@tanstack/react-query';
import { useState } from 'react';
import type { RouteInput, RouteOutput } from '../../server/contract/routes.ts';
import { PAGE, setParams, useParam } from './address.ts';
import { api } from './api.ts';
import type { Read } from './reads.ts';

/** How long an answer that no page shows is kept, for the way back. */
const KEPT_MS = 60_000;

export function readOptions<N extends Read>(
  route: N,
  input: RouteInput<N>,
): UseQueryOptions<RouteOutput<N>> {
  return { queryKey: [route, input], queryFn: ({ signal }) => api[route]({ ...input, signal }) };
}

/** Reads a route, and again whenever an event may have changed its answer. */
export function useRead<N extends Read>(
  route: N,
  input: RouteInput<N>,
  { enabled = true, keepPrevious = false, forget = false, everyMs = 0 } = {},
): UseQueryResult<RouteOutput<N>> {
  return useQuery({
    ...readOptions(route, input),
    gcTime: forget ? 0 : KEPT_MS,
    enabled,
    ...(everyMs && {
      refetchInterval: everyMs,
      refetchIntervalInBackground: false,
      staleTime: everyMs,
    }),
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
}

type List = Exclude<Extract<Read, `list${string}`>, 'listDeliveryFailures' | 'listGuardedGraphs'>;
export type ItemOf<N extends List> = RouteOutput<N>['items'][number];

/** One page of a list, and the way to its neighbours. */
export interface Paged<T> {
  query: UseQueryResult<{ items: T[]; next?: string | null; total?: number }>;
  /** Names the list and page whose rows are shown; undefined while they are an earlier one's. */
  scope: string | undefined;
  offset: number;
  previous: (() => void) | undefined;
  next: (() => void) | undefined;
}

/** Holds one page at a time, so that a refetch costs the same however far the reader has gone. */
export function usePaged<N extends List>(
  route: N,
  input: RouteInput<N>,
  limit = 50,
  { everyMs = 0, inAddress = false } = {},
): Paged<ItemOf<N>> {
  const list = JSON.stringify([route, input]);
  const [trail, setTrail] = useState({ list, cursors: [] as string[] });
  if (trail.list !== list) setTrail({ list, cursors: [] });
  const addressed = useParam(PAGE)?.split('.') ?? [];
  const cursors = inAddress ? addressed : trail.cursors;
  const go = (to: string[]): void =>
    inAddress ? setParams({ [PAGE]: to.join('.') }) : setTrail({ list, cursors: to });
  const cursor = cursors.at(-1);

  const asked = { ...input, query: { ...input.query, limit, cursor } };
  const query = useRead(route, asked, { keepPrevious: true, everyMs }) as Paged<ItemOf<N>>['query'];
  const following = query.isPlaceholderData ? null : query.data?.next;
  return {
    query,
    scope: query.isPlaceholderData ? undefined : `${list}${cursor ?? ''}`,
    offset: cursors.length * limit,
    previous: cursor ? () => go(cursors.slice(0, -1)) : undefined,
    next: following ? () => go([...cursors, following]) : undefined,
  };
}

import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { createContext, use, useEffect, useState } from 'react';
import type { ReactNode } from 'react';
import { Watch } from '../../server/client/watch.ts';
import { isProblem } from '../../server/contract/api/problem.ts';
import type { Vitals } from '../../server/contract/replica.ts';
import { origin } from './api.ts';
import { EMPTY_FEED, feedWith, IndexFeedContext } from './index-feed.ts';
import type { IndexFeed } from './index-feed.ts';
import { Refresher } from './refresher.ts';

export type Connection = { state: 'connecting' | 'live' } | { state: 'lost'; since: string };

type VitalsByMember = ReadonlyMap<string, Vitals>;

const ConnectionContext = createContext<Connection>({ state: 'connecting' });
const VitalsContext = createContext<VitalsByMember>(new Map());

function memberKey({ cluster, role, id }: Pick<Vitals, 'cluster' | 'role' | 'id'>): string {
  return `${cluster}/${role}/${id}`;
}

const RETRY_FAILED_READ_MS = 5000;

function createQueryClient(): QueryClient {
  const mayPass = (error: unknown): boolean => isProblem(error, 'unavailable', 'internal');
  return new QueryClient({
    defaultOptions: {
      queries: {
        // Only an event makes an answer stale.
        staleTime: Infinity,
        refetchOnWindowFocus: false,
        retry: false,
        // No event will come to say that a failed read would now succeed.
        refetchInterval: ({ state }) => mayPass(state.error) && RETRY_FAILED_READ_MS,
        // A hidden tab's title still counts the alerts.
        refetchIntervalInBackground: true,
        // A browser that calls itself offline still reaches loopback.
        networkMode: 'always',
      },
      mutations: { networkMode: 'always' },
    },
  });
}

/** Feeds the watch into the query cache. */
function useWatch(client: QueryClient): {
  connection: Connection;
  vitals: VitalsByMember;
  feed: IndexFeed;
} {
  const [connection, setConnection] = useState<Connection>({ state: 'connecting' });
  const [vitals, setVitals] = useState<VitalsByMember>(new Map());
  const [feed, setFeed] = useState(EMPTY_FEED);

  useEffect(() => {
    const stop = new AbortController();
    const refresher = new Refresher(client, stop.signal);
    let heardAt = Date.now();
    let disconnects = 0;
    new Watch(
      {
        urls: [origin],
        connect: (url) => {
          const socket = new WebSocket(url);
          socket.addEventListener('message', () => (heardAt = Date.now()));
          return socket;
        },
        onDigest: (touched) => refresher.note(touched),
        onVitals: (all) =>
          setVitals(
            (known) => new Map([...known, ...all.map((one) => [memberKey(one), one] as const)]),
          ),
        onIndexes: (at, indexes) => setFeed((known) => feedWith(known, at, indexes)),
        onReconnect: () => {
          // The page is current only once it has read again what it shows.
          const before = disconnects;
          void refresher.refreshAll().then(() => {
            if (disconnects === before) setConnection({ state: 'live' });
          });
        },
        onDisconnect: () => {
          disconnects++;
          const since = new Date(heardAt).toISOString();
          setConnection((was) => (was.state === 'lost' ? was : { state: 'lost', since }));
        },
      },
      stop.signal,
    );
    return () => stop.abort();
  }, [client]);

  return { connection, vitals, feed };
}

export function LiveProvider({ children }: { children: ReactNode }): ReactNode {
  const [client] = useState(createQueryClient);
  const { connection, vitals, feed } = useWatch(client);
  return (
    <QueryClientProvider client={client}>
      <ConnectionContext value={connection}>
        <VitalsContext value={vitals}>
          <IndexFeedContext value={feed}>{children}</IndexFeedContext>
        </VitalsContext>
      </ConnectionContext>
    </QueryClientProvider>
  );
}

export function useConnection(): Connection {
  return use(ConnectionContext);
}

type Member = { cluster: string; id: string; vitals: Vitals | null };

/** Gives a member's last heartbeat: the watch's, or else the one that its view came with. */
export function useLatestVitals(): (role: Vitals['role'], member: Member) => Vitals | null {
  const heard = use(VitalsContext);
  return (role, member) => heard.get(memberKey({ ...member, role })) ?? member.vitals;
}

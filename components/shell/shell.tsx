'use client';

import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { limits } from '../../server/contract/limits.ts';
import { SessionGate } from '../access/session.tsx';
import { useParam } from '../data/address.ts';
import { ClusterContext } from '../data/cluster.ts';
import { LiveProvider } from '../data/live.tsx';
import { useRead } from '../data/use-read.ts';
import { useShortcuts } from '../keyboard/shortcuts.tsx';
import { EmptyCard, Loaded } from '../ui/loaded.tsx';
import { Notices } from '../ui/notices.tsx';
import { OldDataBanner } from './connection.tsx';
import { HandsOff } from './hands-off.tsx';
import { keepInPlace } from './keep-in-place.ts';
import { Navigation } from './navigation.tsx';
import { Page } from './page.tsx';
import { REFERENCE } from './sections.ts';
import { useGuardedLinks } from './visit.ts';

function NoCluster({ asked }: { asked: string | undefined }): ReactNode {
  return (
    <Page title={asked ? 'Cluster not found' : 'No clusters yet'}>
      <EmptyCard
        title={asked ? `There is no cluster named ${asked}` : 'Nothing has joined this coordinator'}
      >
        A cluster appears here as soon as it is declared. <code>graphwarden up</code> declares one.
      </EmptyCard>
    </Page>
  );
}

function Frame({ children }: { children: ReactNode }): ReactNode {
  const asked = useParam('cluster');
  const query = useRead('listClusters', { query: { limit: limits.pageSize } });
  const clusters = query.data?.items ?? [];
  const cluster = asked ? clusters.find(({ name }) => name === asked) : clusters[0];
  const [dialog, open] = useShortcuts(clusters, cluster);
  useGuardedLinks();
  const needsCluster = !REFERENCE.owns.test(usePathname());
  return (
    <div className="min-h-dvh md:flex">
      <a href="#page" className="card fixed top-2 left-2 z-50 px-3 py-2 not-focus:sr-only">
        Skip to the page
      </a>
      <Navigation clusters={clusters} cluster={cluster} onOpen={open} />
      {dialog}
      <main id="page" ref={keepInPlace} tabIndex={-1} className="min-w-0 flex-1 outline-none">
        <div>
          <OldDataBanner />
          <div className="mx-auto max-w-7xl space-y-4 px-3 py-4 md:px-6 md:py-5">
            {!query.data && <title>Graphwarden</title>}
            {needsCluster && cluster && <HandsOff cluster={cluster} />}
            <Loaded query={query} what="the clusters">
              {() =>
                cluster || !needsCluster ? (
                  // Nothing typed or paged in one cluster carries over to another.
                  <ClusterContext key={cluster?.name} value={cluster}>
                    {children}
                  </ClusterContext>
                ) : (
                  <NoCluster asked={asked} />
                )
              }
            </Loaded>
          </div>
        </div>
      </main>
    </div>
  );
}

export function Shell({ children }: { children: ReactNode }): ReactNode {
  return (
    <SessionGate>
      <LiveProvider>
        <Notices>
          <Frame>{children}</Frame>
        </Notices>
      </LiveProvider>
    </SessionGate>
  );
}

import type { ReactNode } from 'react';
import type { GraphName } from '../../server/contract/names.ts';
import { useCluster } from '../data/cluster.ts';
import { usePaged } from '../data/use-read.ts';
import { MoreLink } from '../ui/links.tsx';
import { Empty } from '../ui/loaded.tsx';
import { PagedList } from '../ui/paged-list.tsx';
import { Panel } from '../ui/panel.tsx';
import { Clock } from '../ui/time.tsx';

interface Props {
  about: GraphName | { replica: string };
  /** Leaves out earlier graphs of the same name. */
  uid?: string;
}

/** The latest events of one graph or replica. */
export function History({ about, uid }: Props): ReactNode {
  // A replica has a binding for every graph, and their reports would bury its own story.
  const kind = 'replica' in about ? 'replica,alert' : undefined;
  const paged = usePaged(
    'listEvents',
    { query: { cluster: useCluster().name, ...about, graph: uid, kind } },
    10,
  );
  return (
    <Panel
      title="History"
      aside={
        <MoreLink path="/activity/" filters={{ ...about }}>
          All activity
        </MoreLink>
      }
    >
      <PagedList
        unchanging
        paged={paged}
        what="the history"
        keyOf={({ id }) => id}
        empty={<Empty title="No events are on record" />}
      >
        {(rows) => (
          <ol className="divide-y">
            {rows.map(({ key, item: { at, message, actor } }) => (
              <li key={key} className="flex flex-wrap items-baseline gap-x-3 px-4 py-2">
                <span className="text-xs text-muted">
                  <Clock at={at} />
                </span>
                <span className="min-w-0 flex-1 wrap-anywhere max-sm:order-last max-sm:basis-full">
                  {message}
                </span>
                <span className="max-w-32 truncate text-xs text-muted" title={actor}>
                  {actor}
                </span>
              </li>
            ))}
          </ol>
        )}
      </PagedList>
    </Panel>
  );
}

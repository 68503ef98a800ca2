import type { UseQueryResult } from '@tanstack/react-query';
import { useState } from 'react';
import type { ComponentProps, ReactNode } from 'react';
import { isProblem } from '../../server/contract/api/problem.ts';
import { Old, useIsOld } from '../data/age.tsx';
import { useConnection } from '../data/live.tsx';
import { Button } from './button.tsx';
import { Callout } from './callout.tsx';

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="flex flex-col items-center gap-1 px-4 py-8 text-center wrap-anywhere">
      <p className="font-medium">{title}</p>
      {children && <div className="max-w-lg text-balance text-muted">{children}</div>}
    </div>
  );
}

/** For where no panel is around it. */
export function EmptyCard(props: ComponentProps<typeof Empty>): ReactNode {
  return (
    <div className="card">
      <Empty {...props} />
    </div>
  );
}

/** An empty list of trouble. That is good news only while it is current. */
export function AllClear({ children }: { children: string }): ReactNode {
  return useIsOld() ? (
    <Empty title="Not known right now">This list was empty when it was last read.</Empty>
  ) : (
    <Empty title={children} />
  );
}

function Skeleton(): ReactNode {
  return (
    <div role="status" aria-label="Loading" className="space-y-4 p-4 motion-safe:animate-pulse">
      {['w-2/3', 'w-1/2', 'w-3/5'].map((width) => (
        <div key={width} className={`h-3.5 rounded bg-line ${width}`} />
      ))}
    </div>
  );
}

interface Props<T> {
  query: UseQueryResult<T>;
  /** What is being read, such as `the graphs`. */
  what: string;
  /** Shown when it does not exist, or no longer does. */
  missing?: ReactNode;
  children: (data: T) => ReactNode;
}

/** Draws a read in each of its states. An answer that could not be renewed stays, marked as old. */
export function Loaded<T>({ query, what, missing, children }: Props<T>): ReactNode {
  const { data } = query;
  // A query with no data forgets its error while it tries again, which would flash the skeleton.
  const [lastError, setLastError] = useState(query.error);
  if (query.error && query.error !== lastError) setLastError(query.error);
  const error =
    data === undefined && query.errorUpdateCount ? (query.error ?? lastError) : query.error;
  const lost = useConnection().state === 'lost';
  if (missing && isProblem(error, 'not-found')) return missing;
  if (data === undefined && !error) return <Skeleton />;
  // A lost connection has one banner for the whole page.
  const complaint = error && !(lost && data !== undefined);
  return (
    <Old when={error !== null}>
      {complaint && (
        <div className="p-3">
          <Callout
            tone="bad"
            title={
              data === undefined
                ? `Could not load ${what}`
                : `Could not refresh ${what}, so this may be old`
            }
            actions={<Button onClick={() => void query.refetch()}>Try again</Button>}
          >
            {error.message}
          </Callout>
        </div>
      )}
      {data !== undefined && children(data)}
    </Old>
  );
}

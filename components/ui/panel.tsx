import { useId } from 'react';
import type { ReactNode } from 'react';

interface Props {
  title: string;
  /** Shown at the end of the heading's line. */
  aside?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, aside, children }: Props): ReactNode {
  const id = useId();
  return (
    <section aria-labelledby={id} className="card">
      <div className="flex min-h-11 flex-wrap items-center justify-between gap-x-3 gap-y-1.5 border-b px-4 py-1.5">
        <h2 id={id} className="font-semibold">
          {title}
        </h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** A strip of named values. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="card flex flex-wrap gap-x-10 gap-y-3 px-4 py-3">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name} className="min-w-0">
          <dt className="text-xs text-muted">{name}</dt>
          <dd className="mt-1 flex min-h-5.5 items-center font-medium wrap-anywhere">
            {value ?? <Absent />}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Absent(): ReactNode {
  return <span className="text-muted">–</span>;
}

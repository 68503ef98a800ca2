import type { ReactNode } from 'react';

/** `total` is an estimate, so the bar stops short of its end. */
export function Progress({
  label,
  done,
  total,
}: {
  label: string;
  done: number;
  total: number | null;
}): ReactNode {
  const percent = total ? Math.min(99, Math.floor((100 * done) / total)) : 0;
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={percent}
      className="h-1.5 overflow-hidden rounded-full bg-edge"
    >
      <div className="h-full bg-accent" style={{ width: `${percent}%` }} />
    </div>
  );
}

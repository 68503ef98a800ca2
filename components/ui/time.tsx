import { useSyncExternalStore } from 'react';
import type { ReactNode } from 'react';
import { formatSpan } from './format.ts';

const readers = new Set<() => void>();
let ticker: ReturnType<typeof setInterval> | undefined;

/** One timer for every time on the page. A reader draws again only when its words change. */
function everySecond(reader: () => void): () => void {
  readers.add(reader);
  ticker ??= setInterval(() => readers.forEach((read) => read()), 1000);
  return () => {
    readers.delete(reader);
    if (readers.size) return;
    clearInterval(ticker);
    ticker = undefined;
  };
}

const clock = new Intl.DateTimeFormat('en', {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
});

function Time({ at, children }: { at: string; children: string }): ReactNode {
  return (
    <time dateTime={at} title={at} className="whitespace-nowrap">
      {children}
    </time>
  );
}

export function Clock({ at }: { at: string }): ReactNode {
  return <Time at={at}>{clock.format(new Date(at))}</Time>;
}

export function Ago({ at }: { at: string }): ReactNode {
  const span = useSyncExternalStore(everySecond, () => formatSpan(Date.now() - Date.parse(at)));
  return <Time at={at}>{span === '0s' ? 'just now' : `${span} ago`}</Time>;
}

export function Due({ at }: { at: string }): ReactNode {
  const span = useSyncExternalStore(everySecond, () => formatSpan(Date.parse(at) - Date.now()));
  return <Time at={at}>{span === '0s' ? 'now' : `in ${span}`}</Time>;
}

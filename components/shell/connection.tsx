import { Radio, WifiOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useConnection } from '../data/live.tsx';
import { Ago, Clock } from '../ui/time.tsx';

const WORDS = { connecting: 'Connecting', live: 'Live', lost: 'Offline' };

export function ConnectionStatus(): ReactNode {
  const { state } = useConnection();
  return (
    <p className="flex items-center gap-1.5 text-xs text-muted" data-connection={state}>
      {state === 'lost' ? (
        <WifiOff className="text-warn" />
      ) : (
        <Radio className={state === 'live' ? 'text-good' : undefined} />
      )}
      {WORDS[state]}
    </p>
  );
}

export function OldDataBanner(): ReactNode {
  const connection = useConnection();
  if (connection.state !== 'lost') return null;
  return (
    <div className="sticky top-0 z-20 flex gap-2.5 border-b bg-warn-soft px-4 py-2.5 md:px-6">
      <WifiOff className="mt-0.5 size-4 text-warn" />
      <p>
        <strong role="alert" className="font-semibold">
          This data is old.
        </strong>{' '}
        The coordinator was last heard <Ago at={connection.since} /> (
        <Clock at={connection.since} />
        ). Reconnecting…
      </p>
    </div>
  );
}

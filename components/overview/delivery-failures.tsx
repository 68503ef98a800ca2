import { useState } from 'react';
import type { ReactNode } from 'react';
import { useCluster } from '../data/cluster.ts';
import { useRead } from '../data/use-read.ts';
import { Callout } from '../ui/callout.tsx';
import { Ago } from '../ui/time.tsx';

const POLL_MS = 3000;

export function DeliveryFailures(): ReactNode {
  const [failing, setFailing] = useState(false);
  // Only a call can fail, and there is none to make while all is well.
  const everyMs = useCluster().alerts.open || failing ? POLL_MS : 0;
  const { items = [], working = 0 } = useRead('listDeliveryFailures', {}, { everyMs }).data ?? {};
  if (failing !== items.length > 0) setFailing(!failing);
  if (!items.length) return null;
  return (
    <Callout
      tone={working ? 'warn' : 'bad'}
      title={working ? 'Alerts do not reach every destination' : 'Nobody is being told of alerts'}
    >
      {items.map(({ name, reason, since }) => (
        <p key={name}>
          Delivery to {name} began to fail <Ago at={since} />: {reason}. It is tried again by
          itself.
        </p>
      ))}
    </Callout>
  );
}

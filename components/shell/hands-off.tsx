import type { ReactNode } from 'react';
import type { Cluster } from '../../server/contract/cluster.ts';
import { Callout, EngineMessage } from '../ui/callout.tsx';

/** Says on every page that Graphwarden changes nothing in a cluster, and why. */
export function HandsOff({ cluster: { detachment, settings } }: { cluster: Cluster }): ReactNode {
  if (detachment?.marked.length) {
    return (
      <Callout tone={detachment.error ? 'warn' : 'busy'} title="This cluster is being detached">
        <p>Graphwarden’s changes have yet to be undone on {detachment.marked.join(', ')}.</p>
        {detachment.error && <EngineMessage>{detachment.error}</EngineMessage>}
      </Callout>
    );
  }
  if (detachment) {
    return (
      <Callout tone="neutral" title="This cluster is detached">
        <p>
          Graphwarden neither manages it nor alerts on it. <code>graphwarden cluster attach</code>{' '}
          takes it back.
        </p>
      </Callout>
    );
  }
  return (
    settings.observe && (
      <Callout tone="neutral" title="This cluster is only observed">
        Graphwarden shows and alerts, but creates, drops, retries and schema changes are off.
      </Callout>
    )
  );
}

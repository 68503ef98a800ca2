import type { ReactNode } from 'react';
import type { IndexView } from '../../server/contract/indexes/status.ts';
import { Callout, EngineMessage } from '../ui/callout.tsx';
import { Ago } from '../ui/time.tsx';
import { IndexAction } from './index-controls.tsx';

/** Why a lost write would stay lost, and what to change. */
export function Protection({ index }: { index: IndexView }): ReactNode {
  const { unprotected } = index;
  if (!unprotected) return null;
  const { message, advice, setting, detail, since } = unprotected;
  return (
    <Callout tone="bad" title="A write that the engine loses is not being repaired">
      <p>
        {message} First seen <Ago at={since} />. {advice}
      </p>
      {setting && (
        <p>
          Set <code className="text-xs">{setting}</code>
        </p>
      )}
      {detail && <EngineMessage>{detail}</EngineMessage>}
      {unprotected.reason === 'logDisabled' && (
        <div>
          <IndexAction index={index} action="protectIndex" look="primary" />
        </div>
      )}
    </Callout>
  );
}

/** What stands between an engine's index and the mode deferred. For one that is deferred, that is a fault. */
export function Deferral({ index: { mode, whyNotDeferred } }: { index: IndexView }): ReactNode {
  if (!whyNotDeferred) return null;
  const broken = mode === 'deferred';
  return (
    <Callout
      tone={broken ? 'warn' : 'neutral'}
      title={broken ? 'What deferred needs no longer holds' : 'It cannot be deferred yet'}
    >
      <p>{whyNotDeferred}</p>
    </Callout>
  );
}

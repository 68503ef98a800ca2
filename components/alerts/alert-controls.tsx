import { Bell, BellOff, Check, ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Alert } from '../../server/contract/alert.ts';
import { ENGINES } from '../../server/engines/list.ts';
import { OperatorOnly } from '../access/role.tsx';
import { api } from '../data/api.ts';
import { RetryNow } from '../graphs/retry-now.tsx';
import { IndexRemedy } from '../indexes/index-controls.tsx';
import { Forget } from '../replicas/forget.tsx';
import { DrainReplica } from '../replicas/replica-controls.tsx';
import { FinishIndexes } from '../schema/index-changes.tsx';
import { Button } from '../ui/button.tsx';
import { Menu } from '../ui/menu.tsx';
import { useAction } from '../ui/use-action.ts';
import { EngineRemedy } from './engine-remedy.tsx';

const EXPIRIES = {
  '15m': '15 minutes',
  '1h': '1 hour',
  '4h': '4 hours',
  '1d': '1 day',
  '7d': '1 week',
};

const MUTES = {
  acknowledgeAlert: {
    label: 'Acknowledge',
    icon: Check,
    heading: 'Someone is on it for',
    done: 'Acknowledged',
  },
  silenceAlert: {
    label: 'Silence',
    icon: BellOff,
    heading: 'Deliver nothing for',
    done: 'Silenced',
  },
};

function Mute({ id, route }: { id: string; route: keyof typeof MUTES }): ReactNode {
  const { label, icon, heading, done } = MUTES[route];
  const mute = useAction(
    ([span]: [string, string]) => api[route]({ params: { id }, body: { for: span } }),
    ([, words]) => `${done} for ${words}.`,
  );
  return (
    <Menu
      trigger={
        <Button look="quiet" icon={icon}>
          {label} <ChevronDown />
        </Button>
      }
      heading={heading}
      items={Object.entries(EXPIRIES).map((expiry) => ({
        key: expiry[0],
        label: expiry[1],
        select: () => mute.mutate(expiry),
      }))}
    />
  );
}

/** Forgetting ends an alert and mends nothing, so it is never the button that stands out. */
export function Remedy({
  alert: { kind, action, graph, replica, gateway },
}: {
  alert: Alert;
}): ReactNode {
  switch (action) {
    case 'retryGraph':
      return graph && <RetryNow of={graph} look="primary" />;
    case 'retryReplica':
      return replica && <RetryNow of={{ replica }} look="primary" />;
    case 'drainReplica':
      return replica && <DrainReplica id={replica} look="primary" />;
    case 'forgetReplica':
      return replica && <Forget member="replica" id={replica} />;
    case 'forgetGateway':
      return gateway && <Forget member="gateway" id={gateway} />;
    case 'resumeIndex':
    case 'retryIndex':
    case 'repairIndex':
    case 'protectIndex':
      return graph && <IndexRemedy action={action} graph={graph} />;
    case 'finishIndexes':
      return graph && <FinishIndexes graph={graph} />;
    case null:
      return null;
    default: {
      const form = ENGINES.flatMap(({ findings }) => findings[kind]?.form ?? [])[0];
      return form && <EngineRemedy route={action} form={form} />;
    }
  }
}

export function AlertControls({ alert }: { alert: Alert }): ReactNode {
  const { id } = alert;
  const unmute = useAction(
    () => api.unmuteAlert({ params: { id } }),
    () => 'The alert is neither acknowledged nor silenced.',
  );
  return (
    <OperatorOnly>
      <div className="thumb-buttons flex flex-wrap items-start gap-1">
        <Remedy alert={alert} />
        <Mute id={id} route="acknowledgeAlert" />
        <Mute id={id} route="silenceAlert" />
        {(alert.acknowledged ?? alert.silenced) && (
          <Button look="quiet" icon={Bell} onClick={() => unmute.mutate()}>
            Unmute
          </Button>
        )}
      </div>
    </OperatorOnly>
  );
}

import type { ReactNode } from 'react';
import type { BindingStatus } from '../../server/contract/state/status.ts';
import { useShownBinding } from '../replicas/use-shown-binding.ts';
import { StateBadge } from '../ui/state-badge.tsx';

export function BindingBadge({
  binding: { id, state, counted },
}: {
  binding: BindingStatus;
}): ReactNode {
  const shown = useShownBinding()(id, state);
  return shown && <StateBadge state={state === 'READY' && !counted ? 'draining' : shown} />;
}

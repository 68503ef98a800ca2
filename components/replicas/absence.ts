import { isMissed } from '../../server/contract/replica.ts';
import type { BindingState } from '../../server/contract/state/status.ts';
import type { ReplicaView } from '../../server/contract/state/views.ts';
import type { State } from '../ui/state-badge.tsx';

/** A replica's state for people. One that was meant to be away is not drawn as lost. */
export function shownStateOf(replica: ReplicaView): State {
  if (replica.state !== 'lost' || isMissed(replica)) return replica.state;
  if (!replica.planned) return 'away';
  return replica.planned === 'start' ? 'starting' : 'restarting';
}

const MEANT_TO_BE_AWAY: State[] = ['starting', 'restarting', 'away'];

/** A binding's state for people, given what `shownStateOf` says of its replica. */
export function shownBindingOf(state: BindingState, replica: State | undefined): State {
  if (state === 'LOST' && replica && MEANT_TO_BE_AWAY.includes(replica)) return replica;
  return state === 'READY' && replica === 'draining' ? 'draining' : state;
}

const FAULTS = {
  silent: 'Its agent has stopped reporting',
  down: 'Its agent cannot use the server',
  declared: 'It has no agent that can report, so nothing is known of its graphs',
};

const PLANS = {
  start: 'Its server has yet to answer for the first time',
  restart: 'It is drained until its server has started again',
  handover: 'Its agent was stopped, and is expected back',
};

/** Why a replica is not live, with its agent's words if it has any. */
export function absenceOf(
  replica: ReplicaView,
): { words: string; error: string | null } | undefined {
  const { presence, planned, draining, error } = replica;
  if (presence === 'live') return undefined;
  const meant = planned ? PLANS[planned] : draining && 'It was drained before it went away';
  return {
    words: (presence !== 'declared' && meant) || FAULTS[presence],
    error: presence === 'silent' ? null : error,
  };
}

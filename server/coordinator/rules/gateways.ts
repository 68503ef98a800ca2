import { ProblemError } from '../../contract/api/problem.ts';
import type { Gateway } from '../../contract/replica.ts';
import type { Draft } from '../draft.ts';

export function hearGateway(draft: Draft, id: string, url: string): void {
  const was = draft.state.gateways.get(id);
  if (was?.presence === 'live' && was.url === url) return;
  const gateway: Gateway = {
    cluster: draft.cluster.name,
    id,
    url,
    presence: 'live',
    since: draft.at,
  };
  draft.put('gateway.joined', 'gateway', gateway, `The gateway ${id} is live.`);
}

export function loseGateway(draft: Draft, gateway: Gateway): void {
  const lost: Gateway = { ...gateway, presence: 'silent', since: draft.at };
  draft.put('gateway.lost', 'gateway', lost, `The gateway ${gateway.id} is lost: its lease ended.`);
}

export function leaveGateway(draft: Draft, id: string): void {
  const gateway = draft.state.gateways.get(id);
  if (gateway) draft.remove('gateway.left', 'gateway', gateway, `The gateway ${id} stopped.`);
}

export function forgetGateway(draft: Draft, id: string): void {
  const gateway = draft.state.gateways.get(id);
  if (!gateway) throw new ProblemError('not-found', `There is no gateway "${id}".`);
  if (gateway.presence === 'live') {
    throw new ProblemError(
      'conflict',
      `The gateway "${id}" is live, and would register again. Stop it instead.`,
    );
  }
  draft.remove('gateway.left', 'gateway', gateway, `The gateway ${id} was forgotten.`);
}

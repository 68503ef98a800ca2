import { isDeepStrictEqual } from 'node:util';
import type { Finding } from '../../contract/finding.ts';
import { ProblemError } from '../../contract/problem.ts';
import type { Replica } from '../../contract/replica.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { Draft } from '../draft.ts';
import { removeBinding } from './bindings.ts';
import { requireIncarnation, requireReplica } from './lookup.ts';

type Address = Pick<Replica, 'id' | 'url' | 'gremlinUrl'>;

function declared(draft: Draft, { id, url, gremlinUrl }: Address): Replica {
  return {
    cluster: draft.name,
    id,
    url,
    gremlinUrl,
    presence: 'declared',
    since: draft.at,
    draining: false,
    planned: null,
    dnsName: null,
    bootId: null,
    incarnation: null,
    version: null,
    capabilities: null,
    error: null,
    findings: [],
  };
}

/** A replica that has had an agent is described by that agent alone. */
export function declareReplica(draft: Draft, address: Address): void {
  const was = draft.state.replicas.get(address.id);
  const replica = { ...(was ?? declared(draft, address)), ...address };
  if (replica.presence !== 'declared' || isDeepStrictEqual(replica, was)) return;
  draft.put(
    'replica.declared',
    'replica',
    replica,
    `${address.id} was declared, and has no agent yet.`,
  );
}

export function joinReplica(
  draft: Draft,
  id: string,
  asked: Omit<RouteRequest<'joinReplica'>['body'], 'watch'>,
): void {
  const was = draft.state.replicas.get(id) ?? declared(draft, { id, ...asked });
  const presence = asked.error === null ? 'live' : 'down';
  const stillLost = presence === 'down' && (was.presence === 'down' || was.presence === 'silent');
  const replica: Replica = {
    ...was,
    ...asked,
    cluster: draft.cluster.name,
    version: asked.version ?? was.version,
    capabilities: asked.capabilities ?? was.capabilities,
    presence,
    since: stillLost ? was.since : draft.at,
    findings: [],
  };
  if (was.incarnation === asked.incarnation && was.presence === presence) return;
  if (presence === 'live') draft.put('replica.joined', 'replica', replica, `${id} is live.`);
  else draft.put('replica.lost', 'replica', replica, `${id} cannot be used: ${asked.error}`);
}

/** An agent that was only cut off keeps its reports: each names the generation that it holds for. */
export function hearReplica(
  draft: Draft,
  id: string,
  incarnation: string,
  findings: Finding[],
): void {
  let replica = requireIncarnation(draft.state, id, incarnation);
  if (replica.presence === 'silent') {
    replica = { ...replica, presence: 'live', since: draft.at, error: null };
    draft.put('replica.joined', 'replica', replica, `${id} is live again.`);
  }
  if (!isDeepStrictEqual(findings, replica.findings)) {
    const message =
      findings.map(({ summary }) => summary).join(' ') || `${id} passes its checks again.`;
    draft.put('replica.diagnosed', 'replica', { ...replica, findings }, message);
  }
}

export function loseReplica(draft: Draft, replica: Replica): void {
  const error = 'Its agent stopped renewing its lease.';
  const lost: Replica = { ...replica, presence: 'silent', since: draft.at, error };
  draft.put('replica.lost', 'replica', lost, `${replica.id} is lost: its lease ended.`);
}

export function setDraining(draft: Draft, id: string, draining: boolean): void {
  const replica = requireReplica(draft.state, id);
  if (replica.draining === draining) return;
  const [type, words] = draining
    ? (['replica.drained', 'was drained, and gets no new traffic'] as const)
    : (['replica.undrained', 'was put back in service'] as const);
  draft.put(type, 'replica', { ...replica, draining }, `${id} ${words}.`);
}

export function forgetReplica(draft: Draft, id: string): void {
  const replica = requireReplica(draft.state, id);
  if (replica.presence === 'live') {
    throw new ProblemError(
      'conflict',
      `The replica "${id}" is live, and would join again. Drain it and stop it first.`,
    );
  }
  for (const graph of draft.state.graphs.values()) removeBinding(draft, graph, id);
  draft.remove('replica.forgotten', 'replica', replica, `${id} was forgotten.`);
}

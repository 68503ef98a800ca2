import { isDeepStrictEqual } from 'node:util';
import type { Finding } from '../../contract/finding.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { Replica } from '../../contract/replica.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import { merged } from '../../engines/list.ts';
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
    agentUrl: null,
    ordinal: null,
    bootId: null,
    formerBoots: [],
    incarnation: null,
    predecessor: null,
    version: null,
    capabilities: null,
    error: null,
    findings: [],
    scriptThreads: null,
    drained: null,
    ...Object.fromEntries(Object.keys(merged('replicaFields')).map((name) => [name, null])),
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

type Joining = Omit<RouteRequest<'joinReplica'>['body'], 'watch'>;

/** What a new incarnation leaves of a drain, and of the reason why the replica may be away. */
function plansAfter(was: Replica, asked: Joining): Pick<Replica, 'draining' | 'planned'> {
  const { draining, planned } = was;
  if (planned === 'restart') {
    // A new agent beside the old server is not the restart: that server is still about to stop.
    const back = asked.error === null && (asked.bootId === null || asked.bootId !== was.bootId);
    return back ? { draining: false, planned: null } : { draining, planned };
  }
  const expected = planned !== null || was.presence === 'declared';
  return { draining, planned: asked.error !== null && asked.starting && expected ? 'start' : null };
}

function freeOrdinal({ state }: Draft): number {
  const taken = new Set(state.replicaList().map(({ ordinal }) => ordinal));
  let ordinal = 1;
  while (taken.has(ordinal)) ordinal++;
  return ordinal;
}

const BOOTS_KEPT = 10;

function formerBoots({ formerBoots: earlier, bootId }: Replica, asked: Joining): string[] {
  if (asked.bootId === null || bootId === null || bootId === asked.bootId) return earlier;
  return [bootId, ...earlier.filter((one) => one !== asked.bootId)].slice(0, BOOTS_KEPT);
}

export function joinReplica(draft: Draft, id: string, asked: Joining): void {
  const { url, gremlinUrl, incarnation, error, dnsName, agentUrl } = asked;
  const was = draft.state.replicas.get(id) ?? declared(draft, { id, ...asked });
  const presence = asked.error === null ? 'live' : 'down';
  const stillLost = presence === 'down' && (was.presence === 'down' || was.presence === 'silent');
  const sameRun = asked.bootId !== null && asked.bootId === was.bootId && was.presence !== 'down';
  const replica: Replica = {
    ...was,
    predecessor: sameRun ? was.incarnation : null,
    ...{ url, gremlinUrl, incarnation, error, dnsName, agentUrl },
    ...plansAfter(was, asked),
    ordinal: was.ordinal ?? freeOrdinal(draft),
    bootId: asked.bootId ?? was.bootId,
    formerBoots: formerBoots(was, asked),
    cluster: draft.cluster.name,
    version: asked.version ?? was.version,
    capabilities: asked.capabilities ?? was.capabilities,
    presence,
    since: stillLost ? was.since : draft.at,
    findings: [],
  };
  if (was.incarnation === asked.incarnation && was.presence === presence) return;
  if (presence === 'live') {
    const back = was.draining && !replica.draining ? ', and back in service' : '';
    const unwarned = was.presence === 'live' && !was.draining && was.bootId !== null && !sameRun;
    const words =
      unwarned && asked.bootId !== null
        ? 'crashed or was killed, and has come back'
        : `is live${back}`;
    draft.put('replica.joined', 'replica', replica, `${id} ${words}.`);
  } else if (replica.planned === 'start')
    draft.put('replica.declared', 'replica', replica, `${id} is starting: ${error}`);
  else if (replica.draining)
    draft.put('replica.left', 'replica', replica, `${id} has stopped, after its drain: ${error}`);
  else draft.put('replica.lost', 'replica', replica, `${id} cannot be used: ${error}`);
  if (asked.storageLost) askOthersToJoin(draft, id);
}

/**
 * An agent that works joins again at its next heartbeat, with its reports. One that is away cannot see the loss, so
 * gateways must not fall back on what it last proved.
 */
function askOthersToJoin(draft: Draft, witness: string): void {
  const error = `${witness} lost the storage that they share, and its own agent has not spoken since.`;
  for (const was of draft.state.replicaList()) {
    if (was.presence === 'down' || was.incarnation === null) continue;
    const since = was.presence === 'live' ? draft.at : was.since;
    const voided = { incarnation: null, predecessor: null };
    const replica: Replica = { ...was, ...voided, presence: 'silent', since, error };
    draft.put('replica.lost', 'replica', replica, `${was.id} is set aside: ${error}`);
  }
}

/** An agent that was only cut off keeps its reports: each names the generation that it holds for. */
export function hearReplica(
  draft: Draft,
  id: string,
  incarnation: string,
  findings: Finding[],
): void {
  let replica = requireIncarnation(draft.state, id, incarnation);
  // The last heartbeat of an agent that has stopped may arrive after its leaving.
  if (replica.planned === 'handover') return;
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

export function noteScriptThreads(draft: Draft, id: string, scriptThreads: number): void {
  const replica = requireReplica(draft.state, id);
  if (replica.scriptThreads === scriptThreads) return;
  const message = `${id} runs ${scriptThreads} scripts at once.`;
  draft.put('replica.diagnosed', 'replica', { ...replica, scriptThreads }, message);
}

export function loseReplica(draft: Draft, replica: Replica): void {
  const error = 'Its agent stopped renewing its lease.';
  const lost: Replica = { ...replica, presence: 'silent', since: draft.at, error };
  draft.put('replica.lost', 'replica', lost, `${replica.id} is lost: its lease ended.`);
}

/** The record of a drain that the draft's next event makes. */
export function drainOf(draft: Draft): Replica['drained'] {
  return { at: draft.at, revision: draft.nextRevision };
}

export function setDraining(draft: Draft, id: string, draining: boolean): void {
  const replica = requireReplica(draft.state, id);
  const planned = replica.planned === 'restart' ? null : replica.planned;
  if (replica.draining === draining && replica.planned === planned) return;
  const [type, words] = draining
    ? (['replica.drained', 'was drained, and gets no new traffic'] as const)
    : (['replica.undrained', 'was put back in service'] as const);
  const drained = replica.draining ? replica.drained : drainOf(draft);
  draft.put(type, 'replica', { ...replica, draining, drained, planned }, `${id} ${words}.`);
}

export function forgetReplica(draft: Draft, id: string, words = 'was forgotten'): void {
  const replica = requireReplica(draft.state, id);
  if (replica.presence === 'live') {
    throw new ProblemError(
      'conflict',
      `The replica "${id}" is live, and would join again. Drain it and stop it first.`,
    );
  }
  for (const graph of draft.state.graphs.values()) removeBinding(draft, graph, id);
  draft.remove('replica.forgotten', 'replica', replica, `${id} ${words}.`);
}

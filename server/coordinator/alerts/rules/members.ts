import { isMissed } from '../../../contract/replica.ts';
import type { Replica } from '../../../contract/replica.ts';
import type { Draft } from '../../draft.ts';
import { provisioners } from '../../operations/assign.ts';
import { patience } from '../condition.ts';
import type { Condition, Evidence } from '../condition.ts';

function strandsGraphs({ state }: Draft, { suspects }: Evidence, replica: Replica): boolean {
  for (const uid of suspects.unserved.keys()) {
    if (state.bindingsOf({ uid }).get(replica.id)?.state === 'READY') return true;
  }
  return false;
}

function consequences(draft: Draft, evidence: Evidence, replica: Replica): string[] {
  const words: string[] = [];
  if (strandsGraphs(draft, evidence, replica)) {
    words.push(
      replica.presence === 'silent' && replica.incarnation
        ? 'Some of its graphs have no other ready replica: gateways fall back on it for as long as its server answers.'
        : 'Some of its graphs have no other ready replica.',
    );
  }
  if (replica.capabilities?.provisions && !provisioners(draft).length)
    words.push('Creates, drops and schema changes are refused with 503.');
  return words;
}

/** Whether it alone may provision, among replicas of which some may not. */
function isMaster(draft: Draft, { capabilities }: Replica): boolean {
  const workers = draft.state.replicaList().some((one) => one.capabilities?.provisions === false);
  return capabilities?.provisions === true && workers && !provisioners(draft).length;
}

const NEW_MASTER =
  "It is the master; the other servers still serve reads and writes of data. If it will not start, make sure that it is stopped, start one other server with the master's role, give the agents that address as --master, and forget this replica.";

/** Whether it may be about to leave DNS, and nobody misses it yet. */
function mayBeLeaving(draft: Draft, evidence: Evidence, replica: Replica): boolean {
  return (
    !!replica.dnsName &&
    replica.capabilities !== null &&
    draft.age(replica.since) < patience.departureMs &&
    !evidence.isOpen({ kind: 'replicaLost', replica: replica.id }) &&
    !consequences(draft, evidence, replica).length
  );
}

export function replicaLost(draft: Draft, evidence: Evidence): Condition[] {
  return draft.state
    .replicaList()
    .filter((replica) => isMissed(replica) && !mayBeLeaving(draft, evidence, replica))
    .map((replica) => {
      const silent = replica.presence === 'silent';
      const what = silent ? 'its agent is silent' : 'its agent cannot use the server';
      const cure = silent
        ? `Check the server at ${replica.url} and its agent, and start whichever has stopped.`
        : `Start the server at ${replica.url}, or mend what its agent reports.`;
      return {
        kind: 'replicaLost',
        replica: replica.id,
        summary: [
          `The replica ${replica.id} is lost: ${what}.`,
          ...consequences(draft, evidence, replica),
        ].join(' '),
        detail: replica.error,
        advice: `${cure} It rejoins by itself. ${isMaster(draft, replica) ? NEW_MASTER : 'If it is gone for good, forget it.'}`,
        action: 'forgetReplica',
        since: replica.since,
        // A server may be down only because the database was.
        certain: silent,
      };
    });
}

export function replicaWithoutAgent(draft: Draft, { isOpen }: Evidence): Condition[] {
  const traffic = draft.state.cluster?.settings.routeToUnknown
    ? 'It gets traffic although nothing proves its graphs.'
    : 'It gets no traffic.';
  return draft.state
    .replicaList()
    .filter(({ presence, draining }) => presence === 'declared' && !draining)
    .map(({ id, url, since }): Condition => ({
      kind: 'replicaWithoutAgent',
      replica: id,
      summary: `The replica ${id} has no agent. ${traffic}`,
      advice: `Run "graphwarden agent" with --for ${url}. If the server is not part of this cluster, forget it.`,
      action: 'forgetReplica',
      since,
    }))
    .filter((condition) => draft.age(condition.since) >= patience.agentMs || isOpen(condition));
}

export function gatewayLost({ state }: Draft): Condition[] {
  const gateways = [...state.gateways.values()];
  const last = gateways.some(({ presence }) => presence === 'live') ? '' : ' No gateway is live.';
  return gateways
    .filter(({ presence }) => presence === 'silent')
    .map(({ id, url, since }) => ({
      kind: 'gatewayLost',
      gateway: id,
      summary: `The gateway ${id} is lost: its lease ended.${last}`,
      advice: `Start the gateway at ${url}. If it runs, it cannot reach a coordinator, and hears only of schema changes. If it is gone for good, forget it.`,
      action: 'forgetGateway',
      since,
      certain: true,
    }));
}

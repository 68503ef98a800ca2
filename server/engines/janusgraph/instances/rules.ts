import { randomUUID } from 'node:crypto';
import { ProblemError } from '../../../contract/api/problem.ts';
import { CLOSING_MS, deadInstances, INSTANCES_SHOWN } from './contract.ts';
import type { Replica } from '../../../contract/replica.ts';
import type { RouteRequest } from '../../../contract/routes.ts';
import type { Draft } from '../../../coordinator/draft.ts';
import { janusgraph } from '../descriptor.ts';
import { requireIncarnation, requireManaged } from '../../../coordinator/rules/lookup.ts';

function isBusy(draft: Draft, { closing, incarnation }: Replica): boolean {
  return (
    closing?.outcome === null &&
    closing.incarnation === incarnation &&
    draft.age(closing.askedAt) < CLOSING_MS
  );
}

/** Gives the request to the replica that reports most of the instances, and gives that replica's id. */
export function beginClosing(draft: Draft, id: string, instances: string[]): string {
  requireManaged(draft);
  if (draft.cluster.engine !== janusgraph.name)
    throw new ProblemError('engine-refused', 'This engine has no instances to close.');
  const live = draft.state.replicaList().filter(({ presence }) => presence === 'live');
  const seen = ({ findings }: Replica): number =>
    findings.flatMap((one) => one.instances ?? []).filter((one) => instances.includes(one.id))
      .length;
  const [replica] = live.filter((one) => !isBusy(draft, one)).sort((a, b) => seen(b) - seen(a));
  if (!replica?.incarnation) {
    const why = live.length > 0 ? 'Instances are being closed already' : 'No replica is live';
    throw new ProblemError('unavailable', `${why}. Try again shortly.`);
  }
  const { incarnation } = replica;
  const closing = { id, incarnation, instances, askedAt: draft.at, outcome: null };
  const message = `${replica.id} was asked to close ${counted(instances)}.`;
  draft.put('replica.closingInstances', 'replica', { ...replica, closing }, message);
  return replica.id;
}

const CLOSE_AGAIN_MS = 15_000;

/** Has the instances closed whose processes are known to have been replaced. */
export function closeProvenDead(draft: Draft): void {
  const replicas = draft.state.replicaList();
  const live = replicas.filter(({ presence }) => presence === 'live');
  const ids = deadInstances(replicas).flatMap(({ id, proven }) => (proven ? id : []));
  const waits = (one: Replica): boolean =>
    isBusy(draft, one) ||
    (!!one.closing?.outcome?.error && draft.age(one.closing.askedAt) < CLOSE_AGAIN_MS);
  if (
    ids.length > 0 &&
    !draft.cluster.settings.observe &&
    !draft.cluster.detachment &&
    !live.some(waits)
  )
    beginClosing(draft, randomUUID(), [...new Set(ids)].slice(0, INSTANCES_SHOWN));
}

function counted(instances: string[]): string {
  return instances.length === 1 ? `the instance ${instances[0]}` : `${instances.length} instances`;
}

export function endClosing(
  draft: Draft,
  id: string,
  { incarnation, closing: closingId, outcome }: RouteRequest<'reportClosing'>['body'],
): void {
  const replica = requireIncarnation(draft.state, id, incarnation);
  const { closing } = replica;
  if (closing?.id !== closingId)
    throw new ProblemError('fenced', 'Another request has replaced this one.');
  if (closing.outcome) return;
  const message =
    outcome.error === null
      ? `${id} closed ${counted(outcome.closed)}.`
      : `${id} did not close ${counted(closing.instances)}: ${outcome.error}`;
  const ended = { ...replica, closing: { ...closing, outcome } };
  draft.put('replica.closedInstances', 'replica', ended, message);
}

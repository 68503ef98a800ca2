import { randomUUID } from 'node:crypto';
import type { Graph, Work } from '../../contract/graph.ts';
import { timing } from '../../contract/limits.ts';
import { graphPath } from '../../contract/names.ts';
import { ProblemError } from '../../contract/problem.ts';
import type { Replica } from '../../contract/replica.ts';
import { statusOfBinding } from '../../contract/status.ts';
import type { Draft } from '../draft.ts';

/** An agent that has missed this much may be frozen, so its work goes to one that has not. */
const HESITANT_MS = 2 * timing.heartbeatMs;

const TURN_MS = 60_000;

export const DOING: Record<Work['kind'], string> = {
  prepare: 'preparing',
  rollback: 'rolling back',
  schema: 'changing the schema of',
  drop: 'deleting',
};

export function isDelete(work: Work): boolean {
  return work.kind === 'drop' || work.kind === 'rollback';
}

function isPrompt(draft: Draft, replica: Replica): boolean {
  const lease = draft.leaseOf('replica', replica.id);
  return lease !== undefined && lease.connected && draft.age(lease.seenAt) < HESITANT_MS;
}

function mayProvision({ presence, capabilities }: Replica): boolean {
  return presence === 'live' && capabilities?.provisions === true;
}

export function hasProvisioner({ state }: Draft): boolean {
  return state.replicaList().some(mayProvision);
}

/** The live replicas that may provision, the best first. A draining master is better than none. */
function provisioners(draft: Draft): Replica[] {
  const loads = new Map<unknown, number>();
  for (const { work } of draft.state.unsettled.values())
    loads.set(work?.replica, (loads.get(work?.replica) ?? 0) + 1);
  return draft.state
    .replicaList()
    .filter(mayProvision)
    .map((replica) => ({
      replica,
      late: +!isPrompt(draft, replica),
      draining: +replica.draining,
      load: loads.get(replica.id) ?? 0,
    }))
    .sort((a, b) => a.late - b.late || a.draining - b.draining || a.load - b.load)
    .map(({ replica }) => replica);
}

export function requireProvisioner(draft: Draft): Replica {
  const [best] = provisioners(draft);
  if (best) return best;
  throw new ProblemError(
    'unavailable',
    `No replica of "${draft.name}" that can create graphs or change schema is live. Start the master and its agent.`,
  );
}

/** The best provisioner whose schema is known to be current: a stale one would undo newer changes. */
export function freshProvisioner(draft: Draft, graph: Graph): Replica | undefined {
  const bindings = draft.state.bindingsOf(graph);
  return provisioners(draft).find(
    (replica) => statusOfBinding(graph, replica, bindings.get(replica.id)).state === 'READY',
  );
}

/** A gateway that takes a turn, and the id that it has chosen for it. */
export interface Taker {
  gateway: string;
  turn: string;
}

/** Work that begins with the next event. With `taker`, that gateway has the turn. */
export function newWork(
  draft: Draft,
  kind: Work['kind'],
  replica: Replica | null,
  taker?: Taker,
): Work {
  return {
    id: taker?.turn ?? randomUUID(),
    kind,
    attempt: replica ? 1 : 0,
    replica: replica?.id ?? null,
    incarnation: replica?.incarnation ?? null,
    assignedAt: replica ? draft.at : null,
    startedAt: null,
    native: taker !== undefined,
    turn: taker ? { gateway: taker.gateway, expiresAt: draft.after(TURN_MS) } : null,
    owned: false,
    schema: null,
    notBefore: null,
    revision: draft.nextRevision,
    since: draft.at,
    error: null,
  };
}

/**
 * When the calls of an attempt that nobody has accounted for can no longer arrive. Null where they could
 * do no harm: none was made, or the engine works by uid.
 */
export function quietAfter(draft: Draft, work: Work): string | null {
  const fenced = draft.state.replicas.get(work.replica ?? '')?.capabilities?.fencedDeletes;
  if (work.startedAt === null || fenced) return work.notBefore;
  // Its agent sends nothing after the fence. A create is held back as well, as it clears what it finds.
  return draft.after(timing.fenceMs + (isDelete(work) ? timing.deleteMs : 0));
}

/** Gives work to another attempt when it has no agent, or one that is lost, restarted or hesitant. */
export function keepAssigned(draft: Draft, graph: Graph, work: Work): void {
  const holder = draft.state.replicas.get(work.replica ?? '');
  const held = holder?.presence === 'live' && holder.incarnation === work.incarnation;
  if (held && isPrompt(draft, holder)) return;
  // Ranking looks at all open work, and each sweep comes here for all of it while nobody can take it.
  const couldTake = (one: Replica): boolean => mayProvision(one) && (!held || isPrompt(draft, one));
  if (!draft.state.replicaList().some(couldTake)) return;
  const next =
    (work.kind === 'schema' ? freshProvisioner(draft, graph) : undefined) ?? provisioners(draft)[0];
  if (!next || (held && !isPrompt(draft, next))) return;
  const assigned: Work = {
    ...work,
    attempt: work.attempt + 1,
    replica: next.id,
    incarnation: next.incarnation,
    assignedAt: draft.at,
    startedAt: null,
    notBefore: work.kind === 'schema' ? null : quietAfter(draft, work),
  };
  const verb = work.attempt === 0 ? 'is' : 'takes over';
  draft.put(
    'graph.assigned',
    'graph',
    { ...graph, work: assigned },
    `${next.id} ${verb} ${DOING[work.kind]} ${graphPath(graph)}.`,
  );
}

import { ProblemError } from '../contract/api/problem.ts';
import type { RouteName, RouteOutput, RouteRequest, routes } from '../contract/routes.ts';
import type { Keyring } from '../store/access/keyring.ts';
import type { Database } from '../store/database.ts';
import type { WithPrisma } from '../store/prisma.ts';
import type { Caller } from './access/gate.ts';
import type { Draft } from './draft.ts';
import type { IndexMonitor } from './indexes/monitor.ts';
import type { Leases } from './leases.ts';
import type { Ledger } from './ledger.ts';
import type { Facts } from './operations/liveness.ts';

/** What a coordinator's handlers and loops share. */
export interface Context {
  ledger: Ledger;
  leases: Leases;
  indexes: IndexMonitor;
  database: Database;
  withPrisma: WithPrisma;
  keyring: Keyring;
  /** By the engine's name. */
  remedies: ReadonlyMap<string, Remedies>;
}

/** An engine's part in the coordinator. */
export interface Remedies {
  handlers: Partial<Handlers<typeof routes>>;
  /** Begins what needs no operator. It runs whenever a replica reports a finding. */
  apply(this: void, draft: Draft): void;
}

/** One request. */
export interface Call extends Context {
  actor: string;
  caller: Caller;
  /** Aborts when the caller has gone or the coordinator stops. */
  signal: AbortSignal;
  reply: { code(status: number): unknown; header(name: string, value: string): unknown };
}

export type Handlers<Routes> = {
  [N in keyof Routes & RouteName]: (
    request: RouteRequest<N>,
    call: Call,
  ) => Promise<RouteOutput<N>>;
};

/** What rules read, for a reader that decides nothing. */
export function factsOf({ ledger, leases }: Context, cluster: string): Facts {
  return {
    state: ledger.state(cluster),
    leaseOf: (role, id) => leases.of({ cluster, role, id }),
    age: (time) => leases.now() - Date.parse(time),
  };
}

/** The refusal after which any call may be sent to another coordinator. */
export function stoppingProblem(): ProblemError {
  const detail = 'The coordinator is stopping, and did not run the call. Try again.';
  return new ProblemError('unavailable', detail, { notRun: true });
}

/**
 * `rule`, unless the caller has gone. A coordinator that was frozen finds calls that were long since made
 * elsewhere, and must not make them again on top of what followed.
 */
export function ifWanted<T>({ signal }: Call, rule: (draft: Draft) => T): (draft: Draft) => T {
  return (draft) => {
    if (signal.aborted) throw stoppingProblem();
    return rule(draft);
  };
}

export function decideIfWanted<T>(
  call: Call,
  cluster: string,
  rule: (draft: Draft) => T,
): Promise<T> {
  return call.ledger.decide(cluster, call.actor, ifWanted(call, rule));
}

import type { Log } from '../runtime/log.ts';
import { repeat } from '../runtime/repeat.ts';
import { AlertEvaluator } from './alerts/evaluator.ts';
import { expireAlerts } from './alerts/lifecycle.ts';
import type { Context } from './context.ts';
import { COORDINATOR } from './draft.ts';
import type { Draft } from './draft.ts';
import { expireOperations } from './operations/advance.ts';
import { JumpWatch } from './queries/jump-watch.ts';
import { pruneHistory } from './retention.ts';
import type { Retention } from './retention.ts';
import { loseGateway } from './rules/gateways.ts';
import { expireTombstones } from './rules/removal.ts';
import { loseReplica } from './rules/replicas.ts';
import { expirePlans } from './rules/rollouts.ts';
import { settleAll } from './rules/settle.ts';

const SWEEP_MS = 250;
const TIDY_MS = 5000;

export interface SweepSettings {
  retention: Retention;
  /** How long a replica may take to start, or to come back from a planned stop. */
  restartGraceMs: number;
}

async function forEachCluster({ ledger }: Context, rule: (draft: Draft) => void): Promise<void> {
  await Promise.all(
    [...ledger.clusters.keys()].map((cluster) => ledger.review(cluster, COORDINATOR, rule)),
  );
}

/** Decides what time alone decides. It also polls the database, for commits whose notification was lost. */
async function sweep(
  context: Context,
  evaluator: AlertEvaluator,
  jumps: JumpWatch,
  restartGraceMs: number,
): Promise<void> {
  const { leases, ledger } = context;
  await ledger.syncTo(await leases.refresh());
  await forEachCluster(context, (draft) => {
    for (const replica of draft.state.replicaList()) {
      if (replica.presence === 'live' && leases.hasEnded({ ...replica, role: 'replica' }))
        loseReplica(draft, replica);
    }
    for (const gateway of [...draft.state.gateways.values()]) {
      if (gateway.presence === 'live' && leases.hasEnded({ ...gateway, role: 'gateway' }))
        loseGateway(draft, gateway);
    }
    if (leases.conclusive) expirePlans(draft, restartGraceMs);
    settleAll(draft);
    evaluator.review(
      draft,
      leases.conclusive,
      context.indexes.readingOf(draft.name),
      jumps.reading,
    );
  });
}

async function tidy(context: Context, retention: Retention): Promise<void> {
  await forEachCluster(context, (draft) => expireTombstones(draft, retention.dropMs));
  await forEachCluster(context, (draft) => expireAlerts(draft, retention.alertMs));
  await forEachCluster(context, (draft) => expireOperations(draft, retention.eventMs));
  await pruneHistory(context.database, retention, context.leases.now());
}

/** Every coordinator sweeps. The ledger lets one of them commit each change. */
export async function keepSweeping(
  context: Context,
  { retention, restartGraceMs }: SweepSettings,
  log: Log,
  signal: AbortSignal,
): Promise<void> {
  const evaluator = new AlertEvaluator(() => context.ledger.clusters);
  context.ledger.follow((events) => evaluator.follow(events));
  const jumps = new JumpWatch();
  await Promise.all([
    jumps.run(context, log, signal),
    repeat(
      'checking leases',
      SWEEP_MS,
      () => sweep(context, evaluator, jumps, restartGraceMs),
      log,
      signal,
    ),
    repeat('tidying the database', TIDY_MS, () => tidy(context, retention), log, signal),
  ]);
}

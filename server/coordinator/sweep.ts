import type { Log } from '../runtime/log.ts';
import { repeat } from '../runtime/repeat.ts';
import { pruneDelivery } from '../store/alert-delivery.ts';
import { compactEvents } from '../store/events.ts';
import { pruneLeases } from '../store/leases.ts';
import { pruneSecrets } from '../store/secrets.ts';
import { expireAlerts } from './alerts/lifecycle.ts';
import { Lookout } from './alerts/lookout.ts';
import { COORDINATOR } from './context.ts';
import type { Context } from './context.ts';
import type { Draft } from './draft.ts';
import { loseGateway } from './rules/gateways.ts';
import { expireTombstones } from './rules/removal.ts';
import { loseReplica } from './rules/replicas.ts';
import { settleAll } from './rules/settle.ts';

const SWEEP_MS = 250;
const TIDY_MS = 5000;

async function forEachCluster({ ledger }: Context, rule: (draft: Draft) => void): Promise<void> {
  const decisions = [...ledger.clusters.keys()].map((cluster) =>
    ledger.review(cluster, COORDINATOR, rule),
  );
  await (decisions.length ? Promise.all(decisions) : ledger.sync());
}

/** Decides what time alone decides. It also polls the database, for commits whose notification was lost. */
async function sweep(context: Context, lookout: Lookout): Promise<void> {
  const { leases } = context;
  await leases.refresh();
  await forEachCluster(context, (draft) => {
    for (const replica of draft.state.replicaList()) {
      if (replica.presence === 'live' && leases.hasEnded({ ...replica, role: 'replica' }))
        loseReplica(draft, replica);
    }
    for (const gateway of [...draft.state.gateways.values()]) {
      if (gateway.presence === 'live' && leases.hasEnded({ ...gateway, role: 'gateway' }))
        loseGateway(draft, gateway);
    }
    settleAll(draft);
    lookout.review(draft, leases.conclusive, context.indexes.readingOf(draft.name));
  });
}

async function tidy(context: Context, keepEvents: number): Promise<void> {
  await forEachCluster(context, expireTombstones);
  await forEachCluster(context, expireAlerts);
  await compactEvents(context.database, keepEvents);
  await pruneLeases(context.database);
  await pruneSecrets(context.database);
  await pruneDelivery(context.database);
}

/** Every coordinator sweeps. The ledger lets one of them commit each change. */
export async function keepSweeping(
  context: Context,
  keepEvents: number,
  log: Log,
  signal: AbortSignal,
): Promise<void> {
  const lookout = new Lookout(() => context.ledger.clusters);
  context.ledger.follow((events) => lookout.follow(events));
  await Promise.all([
    repeat('checking leases', SWEEP_MS, () => sweep(context, lookout), log, signal),
    repeat('tidying the database', TIDY_MS, () => tidy(context, keepEvents), log, signal),
  ]);
}

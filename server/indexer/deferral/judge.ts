import type { IndexWrites } from '../../engines/deferral.ts';
import type { Deferral } from '../../store/index-work/deferrals.ts';

export interface Circumstances {
  embedded: boolean;
  /** The ids of the shields that queue in this database, for this cluster. */
  shields: readonly string[];
  /** Each replica that may be taking writes, with what it has just said of the graph, if anything. */
  replicas: readonly { id: string; writes: IndexWrites | undefined }[];
}

/**
 * Whether a graph's indexes may be deferred. What was known before stands in for a server or an address
 * that does not answer, so that a shield which is down still counts as used.
 */
export function judgeDeferral(
  before: Deferral | undefined,
  { embedded, shields, replicas }: Circumstances,
): Deferral {
  const reasons = embedded
    ? [
        'The embedded database serves one caller at a time, so commits would stall behind it. Set DATABASE_URL to a PostgreSQL.',
      ]
    : [];
  if (replicas.length === 0) reasons.push('The cluster has no server to check. Start an agent.');
  const shielded: string[] = [];
  const shieldAddresses = new Set<string>();
  const isShield = ({ address, shield }: IndexWrites['addresses'][number]): boolean =>
    shield === undefined ? (before?.shieldAddresses.includes(address) ?? false) : shield !== null;

  for (const { id, writes } of replicas) {
    if (!writes) {
      if (before?.shielded.includes(id)) {
        shielded.push(id);
        for (const address of before.shieldAddresses) shieldAddresses.add(address);
      }
      reasons.push(
        `${id} has not said how it writes the graph's indexes. It needs a live agent, a tested version and the graph open; forget it if it is gone.`,
      );
      continue;
    }
    if (writes.unlogged) reasons.push(`${id} ${writes.unlogged}.`);
    if (writes.addresses.some(isShield)) shielded.push(id);
    for (const one of writes.addresses) {
      const { address, setting, shield } = one;
      if (isShield(one)) shieldAddresses.add(address);
      else
        reasons.push(
          `${id} writes to ${address}, where no shield answers. Set ${setting} to the shield, and restart it.`,
        );
      if (shield && !shields.includes(shield))
        reasons.push(
          `${id} writes to the shield at ${address}, which does not queue for this cluster. Check its --cluster and DATABASE_URL.`,
        );
    }
  }
  return {
    whyNotDeferred: reasons[0] ?? null,
    shielded,
    shieldAddresses: [...shieldAddresses].sort(),
  };
}

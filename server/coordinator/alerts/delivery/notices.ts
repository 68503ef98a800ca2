import type { Alert } from '../../../contract/alert.ts';
import type { Receipt } from '../../../store/alert-delivery.ts';

/** Something that a destination has yet to be told. */
export interface Notice {
  status: Receipt['status'];
  alert: Alert;
}

export interface Mailbox {
  receipts: ReadonlyMap<string, Receipt>;
  /** When the destination was first configured. What had ended by then is no news to it. */
  createdAt: string;
  /** How often it must hear again of what still fires. */
  repeatMs: number;
}

/** An alert that has come back before is said to be resolved only when it has stayed so for this long. */
export const STEADY_MS = 5 * 60_000;

function statusDue(alert: Alert, mailbox: Mailbox, now: number): Notice['status'] | undefined {
  const { resolvedAt, silenced, recurrences } = alert;
  const receipt = mailbox.receipts.get(alert.id);
  const toldFiring = receipt?.status === 'firing';
  const ended =
    resolvedAt !== null && (recurrences === 0 || now - Date.parse(resolvedAt) >= STEADY_MS);
  if (ended) {
    // Even under a silence: whoever heard that it fires would otherwise wait for ever.
    if (toldFiring) return 'resolved';
    const unheard = receipt?.recurrences !== recurrences && resolvedAt > mailbox.createdAt;
    return unheard && !silenced ? 'resolved' : undefined;
  }
  if (silenced && Date.parse(silenced.until) > now) return undefined;
  if (toldFiring)
    return now - Date.parse(receipt.sentAt) >= mailbox.repeatMs ? 'firing' : undefined;
  return resolvedAt === null ? 'firing' : undefined;
}

/**
 * How a destination's knowledge differs from the alerts, oldest first. Nothing is queued, so nothing
 * piles up while it is away, and any coordinator can carry on from the receipts.
 */
export function noticesDue(alerts: Iterable<Alert>, mailbox: Mailbox, now: number): Notice[] {
  return [...alerts]
    .flatMap((alert) => {
      const status = statusDue(alert, mailbox, now);
      return status ? [{ status, alert }] : [];
    })
    .sort((a, b) => Date.parse(a.alert.since) - Date.parse(b.alert.since));
}

import { randomUUID } from 'node:crypto';
import { Agent } from 'undici';
import type { Alert } from '../../../contract/alert.ts';
import { timing } from '../../../contract/limits.ts';
import { asMessage } from '../../../contract/names.ts';
import { backoffMs } from '../../../runtime/backoff.ts';
import type { Log } from '../../../runtime/log.ts';
import { repeat } from '../../../runtime/repeat.ts';
import {
  claimDestination,
  noteFailure,
  readReceipts,
  releaseDestination,
  writeReceipts,
} from '../../../store/alert-delivery.ts';
import type { Context } from '../../context.ts';
import type { Destination } from './destinations.ts';
import { FORMATS } from './formats.ts';
import type { Format, Sending } from './formats.ts';
import { noticesDue } from './notices.ts';
import type { Notice } from './notices.ts';
import { Outage } from './outage.ts';
import { post } from './post.ts';

export interface DeliverySettings {
  publicUrl: string;
  repeatMs: number;
  leaseMs: number;
  log: Log;
}

const ROUND_MS = 500;
/** So many leases without the database are an alert. */
const OUTAGE_LEASES = 3;
const BACKOFF = { firstMs: 1000, maxMs: 30_000 };

/**
 * Keeps one destination told, at least once. Every coordinator has a sender for each of its
 * destinations, and the one that holds the destination's lease sends.
 */
export class AlertSender {
  readonly destination: Destination;
  /** Calls that the destination took, and that it did not. */
  readonly calls = { sent: 0, failed: 0 };
  /** Notices that were due at the last look. */
  pending = 0;
  readonly #context: Context;
  readonly #settings: DeliverySettings;
  readonly #holder = randomUUID();
  readonly #dispatcher = new Agent();
  readonly #outage = new Outage();
  /** Defined while this sender holds the lease. */
  #createdAt: string | undefined;
  #failures = 0;
  #retryAt = 0;
  #heartbeatAt = -Infinity;
  /** When each alert that is still due was last tried. */
  #triedAt = new Map<string, number>();

  constructor(destination: Destination, context: Context, settings: DeliverySettings) {
    this.destination = destination;
    this.#context = context;
    this.#settings = settings;
  }

  get leads(): boolean {
    return this.#createdAt !== undefined;
  }

  async run(signal: AbortSignal): Promise<void> {
    const { name, key } = this.destination;
    const { log } = this.#settings;
    // The lease is renewed apart from the rounds, as a call may take longer than it lasts.
    await Promise.all([
      repeat(`claiming ${name}`, timing.heartbeatMs, () => this.#claim(), log, signal),
      repeat(`finding alerts for ${name}`, ROUND_MS, () => this.#round(signal), log, signal),
    ]);
    await this.#dispatcher.destroy();
    // If this fails, the lease merely runs its full length.
    if (this.leads)
      await releaseDestination(this.#context.database, key, this.#holder).catch(() => undefined);
  }

  async #claim(): Promise<boolean> {
    const { database } = this.#context;
    const { leaseMs } = this.#settings;
    let createdAt: string | undefined;
    try {
      createdAt = await claimDestination(database, this.destination.key, this.#holder, leaseMs);
      this.#outage.end();
    } catch (error) {
      if (this.leads) this.#outage.begin(this.#context.leases.now());
      throw error;
    } finally {
      this.#createdAt = createdAt;
      if (!this.leads) this.pending = 0;
    }
    return this.leads;
  }

  async #round(signal: AbortSignal): Promise<void> {
    const { alerts, heartbeat } = FORMATS[this.destination.kind];
    if (alerts) await this.#tellOfOutage(alerts, signal);
    if (!this.leads) return;
    if (heartbeat && performance.now() - this.#heartbeatAt >= this.#settings.repeatMs) {
      const began = performance.now();
      if (await this.#send(heartbeat, signal)) this.#heartbeatAt = began;
    }
    while (alerts && !signal.aborted) {
      const notices = (await this.#due(alerts.forgets)).slice(0, alerts.batch);
      if (!notices.length) return;
      const sent = await this.#send((sending) => {
        for (const { alert } of notices) this.#triedAt.set(alert.id, sending.now);
        return alerts.body(notices, sending);
      }, signal);
      if (!sent) return;
      await this.#record(notices);
    }
  }

  async #tellOfOutage(alerts: NonNullable<Format['alerts']>, signal: AbortSignal): Promise<void> {
    const { ledger, leases } = this.#context;
    const { leaseMs, repeatMs } = this.#settings;
    const clusters = [...ledger.clusters.values()].flatMap(({ cluster }) =>
      cluster && !cluster.detachment ? cluster.name : [],
    );
    const notices = this.#outage
      .due(clusters, leases.now(), OUTAGE_LEASES * leaseMs, alerts.forgets ? repeatMs : Infinity)
      .slice(0, alerts.batch);
    if (!notices.length || performance.now() < this.#retryAt) return;
    if (await this.#post((sending) => alerts.body(notices, sending), signal))
      this.#outage.record(notices, leases.now());
  }

  /** Those tried longest ago come first, so that one which is always refused blocks no other. */
  async #due(forgets: boolean): Promise<Notice[]> {
    const { ledger, leases, database } = this.#context;
    const receipts = await readReceipts(database, this.destination.key);
    // After the receipts: a state older than they are would take back what another coordinator sent.
    await ledger.sync();
    if (this.#createdAt === undefined) return [];
    const all: Alert[] = [...ledger.clusters.values()].flatMap(({ alerts }) => [
      ...alerts.values(),
    ]);
    const repeatMs = forgets ? this.#settings.repeatMs : Infinity;
    const due = noticesDue(all, { receipts, createdAt: this.#createdAt, repeatMs }, leases.now());
    const triedAt = ({ alert }: Notice): number => this.#triedAt.get(alert.id) ?? 0;
    this.#triedAt = new Map(due.map((notice) => [notice.alert.id, triedAt(notice)]));
    this.pending = due.length;
    return due.sort((a, b) => triedAt(a) - triedAt(b));
  }

  async #send(compose: (sending: Sending) => unknown, signal: AbortSignal): Promise<boolean> {
    // This process may have been frozen, and replaced, since it last looked.
    if (performance.now() < this.#retryAt || !(await this.#claim())) return false;
    return this.#post(compose, signal);
  }

  async #post(compose: (sending: Sending) => unknown, signal: AbortSignal): Promise<boolean> {
    const { publicUrl, repeatMs, log } = this.#settings;
    const { name, key } = this.destination;
    const now = this.#context.leases.now();
    const failure = await post(
      this.destination,
      compose({ publicUrl, repeatMs, now }),
      this.#dispatcher,
      signal,
    );
    const noted = failure
      ? { name, reason: asMessage(failure.reason), since: new Date(now).toISOString() }
      : null;
    // A database that is away must not keep a receipt from being tried.
    if (!signal.aborted && this.leads)
      await noteFailure(this.#context.database, key, noted).catch(() => undefined);
    if (!failure) {
      if (this.#failures) log.info(`delivering to ${name} works again`);
      this.#failures = 0;
      this.calls.sent++;
      return true;
    }
    if (signal.aborted) return false;
    if (!this.#failures)
      log.warn(`delivering to ${name} failed, and will be tried again: ${failure.reason}`);
    this.calls.failed++;
    const waitMs = Math.max(backoffMs(BACKOFF, ++this.#failures), failure.retryAfterMs);
    this.#retryAt = performance.now() + waitMs;
    return false;
  }

  #record(notices: Notice[]): Promise<void> {
    const { database, leases } = this.#context;
    const sentAt = new Date(leases.now()).toISOString();
    const receipts = notices.map(({ status, alert: { id, recurrences } }) => ({
      alert: id,
      status,
      recurrences,
      sentAt,
    }));
    return writeReceipts(database, this.destination.key, receipts);
  }
}

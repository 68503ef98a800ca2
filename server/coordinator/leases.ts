import { timing } from '../contract/limits.ts';
import type { Vitals, WatchHealth } from '../contract/replica.ts';
import type { ClusterState } from '../contract/state/state.ts';
import { coalesce } from '../runtime/coalesce.ts';
import { pause } from '../runtime/pause.ts';
import type { Sql } from '../store/database.ts';
import { readLeases, renewLeases, shortenLease } from '../store/leases.ts';
import type { Holder, Lease } from '../store/leases.ts';

/** A killed agent's socket closes and a frozen one's does not. A live one renews before this ends. */
const AFTER_CLOSE_MS = 3 * timing.heartbeatMs;

/** Longer than this between two readings, and this coordinator was not there to take heartbeats. */
const ABSENCE_MS = 3 * timing.heartbeatMs;

/** Routine heartbeats wait this long for others, as a statement for each would be most of an idle coordinator's work. */
const GATHER_MS = 250;
/** A lease with less time left does not wait. */
const SPARE_MS = 5 * timing.heartbeatMs;

interface Gathered {
  holder: Holder;
  watch: WatchHealth;
  since: number;
  signal: AbortSignal;
}

const keyOf = ({ cluster, role, id }: Holder): string => `${cluster}/${role}/${id}`;

/** The leases as last read, and the database's clock that times them. */
export class Leases {
  readonly #sql: Sql;
  readonly leaseMs: number;
  #byHolder = new Map<string, Lease>();
  #clockOffset = Date.now() - performance.now();
  #readAt = -Infinity;
  #presentSince = Infinity;
  readonly #gathered = new Map<string, Gathered>();
  #written: Promise<void> | undefined;

  constructor(sql: Sql, leaseMs: number) {
    this.#sql = sql;
    this.leaseMs = leaseMs;
  }

  now(): number {
    return Math.round(performance.now() + this.#clockOffset);
  }

  /**
   * Whether an ended lease says something about its holder. It does not for one lease's length after
   * this coordinator or the database was away, since nobody could have renewed it.
   */
  get conclusive(): boolean {
    return (
      this.#readAt - this.#presentSince >= this.leaseMs &&
      performance.now() - this.#readAt < ABSENCE_MS
    );
  }

  /** Whether the holder's lease had ended at the last reading. */
  hasEnded(holder: Holder): boolean {
    const lease = this.of(holder);
    if (!lease) return this.conclusive;
    const [seen, expires] = [Date.parse(lease.seenAt), Date.parse(lease.expiresAt)];
    const renewedSinceReturn = seen >= this.#presentSince + this.#clockOffset;
    return expires < this.#readAt + this.#clockOffset && (this.conclusive || renewedSinceReturn);
  }

  of(holder: Holder): Lease | undefined {
    return this.#byHolder.get(keyOf(holder));
  }

  vitalsOf(holder: Holder): Vitals | null {
    const lease = this.of(holder);
    if (!lease) return null;
    const { cluster, role, id, seenAt, connected, reconnects, revision, lagMs, traffic } = lease;
    return { cluster, role, id, seenAt, connected, reconnects, revision, lagMs, traffic };
  }

  /** Those of a cluster's replicas, and then of its gateways. */
  vitalsIn({ replicas, gateways }: ClusterState): Vitals[] {
    const of = (role: Holder['role'], members: Iterable<Omit<Holder, 'role'>>): Vitals[] =>
      [...members].flatMap(({ cluster, id }) => this.vitalsOf({ cluster, role, id }) ?? []);
    return [...of('replica', replicas.values()), ...of('gateway', gateways.values())];
  }

  /** Gives the id of the last event, as of the same reading. */
  readonly refresh = coalesce(async (): Promise<string> => {
    const asked = performance.now();
    const { now, leases, head } = await readLeases(this.#sql);
    if (performance.now() - this.#readAt > ABSENCE_MS) this.#presentSince = performance.now();
    this.#readAt = performance.now();
    this.#clockOffset = now - this.#readAt;
    // A renewal that was answered while this reading was under way may be newer than it.
    const recent = [...this.#byHolder.values()].filter(
      ({ seenAt }) => Date.parse(seenAt) >= asked + this.#clockOffset,
    );
    this.#byHolder = new Map();
    // The reading goes last, as it may have the same renewal cut short.
    this.#remember([...recent, ...leases]);
    return head;
  });

  async renew(holder: Holder, watch: WatchHealth, traffic: Lease['traffic'] = null): Promise<void> {
    this.#gathered.delete(keyOf(holder));
    const heartbeat = { ...holder, ...watch, traffic, keptMs: 0 };
    this.#remember(await renewLeases(this.#sql, [heartbeat], this.leaseMs));
  }

  /** As `renew`, where nothing waits on the position. `signal` aborts when the holder has gone. */
  renewSoon(holder: Holder, watch: WatchHealth, signal: AbortSignal): Promise<void> {
    const lease = this.of(holder);
    const routine =
      lease?.connected === watch.connected && Date.parse(lease.expiresAt) - this.now() > SPARE_MS;
    if (!routine) return this.renew(holder, watch);
    this.#gathered.set(keyOf(holder), { holder, watch, signal, since: performance.now() });
    return (this.#written ??= pause(GATHER_MS).then(() => this.#writeGathered()));
  }

  cutShort(holder: Holder): Promise<void> {
    return shortenLease(this.#sql, holder, AFTER_CLOSE_MS);
  }

  /** A holder that has died meanwhile is left out, or its heartbeat would undo `cutShort`. */
  async #writeGathered(): Promise<void> {
    const heartbeats = [...this.#gathered.values()]
      .filter(({ signal }) => !signal.aborted)
      .map(({ holder, watch, since }) => ({
        ...holder,
        ...watch,
        traffic: null,
        keptMs: performance.now() - since,
      }));
    this.#gathered.clear();
    this.#written = undefined;
    this.#remember(await renewLeases(this.#sql, heartbeats, this.leaseMs));
  }

  #remember(leases: Lease[]): void {
    for (const lease of leases) {
      if (lease.seenAt >= (this.of(lease)?.seenAt ?? '')) this.#byHolder.set(keyOf(lease), lease);
    }
  }
}

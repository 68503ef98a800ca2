import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import type { Change, Event } from '../../contract/event.ts';
import type { IndexView } from '../../contract/indexes/status.ts';
import { limits, timing } from '../../contract/limits.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import type { Touch, WatchMessage, WatchQuery } from '../../contract/api/watch.ts';
import { eventsAfter } from '../../store/events.ts';
import type { Caller, Gate } from '../access/gate.ts';
import { authorizeWatch } from '../access/policy.ts';
import type { Context } from '../context.ts';
import { Digests } from './digests.ts';
import { readWatchQuery } from './query.ts';
import { Snapshots } from './snapshots.ts';
import { encode, Watcher } from './watcher.ts';

const WATCHER_LIMIT = 10_000;
/** Each replay is a copy of its own until it is read. A snapshot shares the ledger's, so it takes over. */
export const REPLAYED_EVENTS = 200_000;
const PING_MS = 20_000;

/** A coordinator that has not reached the database for this long cannot vouch for its state. */
export const CURRENT_MS = 3 * timing.heartbeatMs;

/** Serves the watch from the ledger: each client gets a snapshot or a replay, and then every commit. */
export class WatchHub {
  readonly #context: Context;
  readonly #gate: Gate;
  readonly #signal: AbortSignal;
  readonly #sockets = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: 1024,
  });
  readonly #watchers = new Set<Watcher>();
  readonly #snapshots = new Snapshots();
  #replaying = 0;

  constructor(context: Context, gate: Gate, signal: AbortSignal) {
    this.#gate = gate;
    this.#context = context;
    this.#signal = signal;
    context.ledger.follow(() => this.#snapshots.clear());
    context.ledger.follow((events) => (events ? this.#publish(events) : this.#cutOffAll()));
    const digests = new Digests((touched) => this.#publishDigest(touched), signal);
    context.ledger.follow((events) => digests.note(events ?? []));
    context.keyring.follow(() => this.#expelRevoked());
    context.indexes.listen((at, indexes) => this.#publishIndexes(at, indexes));
    const timers = [
      setInterval(() => this.#beat(), timing.heartbeatMs),
      setInterval(() => this.#watchers.forEach((watcher) => watcher.ping()), PING_MS),
    ];
    signal.addEventListener('abort', () => {
      timers.forEach(clearInterval);
      this.#cutOffAll();
    });
  }

  get size(): number {
    return this.#watchers.size;
  }

  async accept(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const caller = await this.#gate.admit(request);
    const query = readWatchQuery(request.url ?? '');
    authorizeWatch(caller, query);
    // The client may come from a coordinator that is ahead of this one.
    await this.#context.ledger.sync();
    if (this.#watchers.size >= WATCHER_LIMIT || this.#signal.aborted) {
      throw new ProblemError('unavailable', 'This coordinator takes no more watchers.');
    }
    this.#requireRoomFor(caller);
    this.#sockets.handleUpgrade(request, socket, head, (webSocket) => {
      const watcher = new Watcher(webSocket, query, caller);
      webSocket.on('close', () => this.#depart(watcher));
      this.#open(watcher).catch(() => watcher.cutOff());
    });
  }

  /** One token must not take the places that other people, and other clusters' agents, need. */
  #requireRoomFor({ grant }: Caller): void {
    if (!grant?.token) return;
    const { id, name } = grant.token;
    const held = [...this.#watchers].filter(({ caller }) => caller.grant?.token?.id === id);
    if (held.length < limits.watchersPerToken) return;
    const detail = `The token ${name} has ${held.length} watches open. Close one first.`;
    throw new ProblemError('rate-limited', detail, { retryAfter: 5 });
  }

  #expelRevoked(): void {
    for (const watcher of this.#watchers) {
      if (!this.#gate.stillAdmits(watcher.caller)) watcher.expel('A valid token is needed.');
    }
  }

  async #open(watcher: Watcher): Promise<void> {
    const { ledger, database } = this.#context;
    const { after, afterId } = watcher.query;
    this.#watchers.add(watcher);
    // Both are taken now: what follows this position is already being held for the watcher.
    const { position } = ledger;
    const replay = (events: Event[]): Promise<void> =>
      watcher.begin([() => encode({ type: 'events', position, events })]);
    const empty = [() => encode({ type: 'snapshot', position, changes: [], done: true })];
    if (watcher.query.digest) return watcher.begin(empty);
    if (afterId === position.id) return replay([]);
    const snapshot = watcher.query.snapshot
      ? this.#snapshots.partsOf(watcher.filter, position, () => this.#snapshot(watcher))
      : empty;
    const behind = position.revision - (after ?? Infinity);
    if (afterId !== undefined && behind > 0 && this.#replaying + behind <= REPLAYED_EVENTS) {
      this.#replaying += behind;
      try {
        const from = { revision: position.revision - behind, id: afterId };
        const events = (await eventsAfter(database, from))?.slice(0, behind);
        if (events?.at(-1)?.id === position.id)
          return await replay(events.filter((event) => watcher.wants(event)));
      } finally {
        this.#replaying -= behind;
      }
    }
    return watcher.begin(snapshot);
  }

  #snapshot(watcher: Watcher): Change[] {
    const changes: Change[] = [];
    for (const state of this.#statesFor(watcher.query)) {
      for (const change of state.snapshot(watcher.query.kinds)) changes.push(change);
    }
    return changes;
  }

  #statesFor({ cluster }: WatchQuery): ClusterState[] {
    const { clusters } = this.#context.ledger;
    return [...clusters].filter(([name]) => !cluster || name === cluster).map(([, state]) => state);
  }

  /** Makes each message once for each filter. */
  #broadcast(
    compose: (watcher: Watcher) => WatchMessage | undefined,
    to?: (watcher: Watcher) => boolean,
  ): void {
    const encoded = new Map<string, Buffer | undefined>();
    for (const watcher of this.#watchers) {
      if (to && !to(watcher)) continue;
      if (!encoded.has(watcher.filter)) {
        const message = compose(watcher);
        encoded.set(watcher.filter, message && encode(message));
      }
      const bytes = encoded.get(watcher.filter);
      if (bytes) watcher.send(bytes);
    }
  }

  #publish(all: Event[]): void {
    const { position } = this.#context.ledger;
    this.#broadcast(
      (watcher) => {
        const events = all.filter((event) => watcher.wants(event));
        return events.length ? { type: 'events', position, events } : undefined;
      },
      ({ query }) => !query.digest,
    );
  }

  #publishDigest(all: Touch[]): void {
    this.#broadcast(
      (watcher) => {
        const touched = all.filter((touch) => watcher.wants(touch));
        return touched.length ? { type: 'digest', touched } : undefined;
      },
      ({ query }) => query.digest,
    );
  }

  #publishIndexes(at: string, all: IndexView[]): void {
    this.#broadcast(
      ({ query }) => {
        const indexes = all.filter(({ cluster }) => !query.cluster || cluster === query.cluster);
        return { type: 'indexes', at, indexes };
      },
      ({ query }) => query.indexes,
    );
  }

  #beat(): void {
    const { ledger, leases } = this.#context;
    // Silence sends the clients to another coordinator.
    if (ledger.ageMs > CURRENT_MS) return;
    this.#broadcast(() => ({ type: 'heartbeat', position: ledger.position }));
    this.#broadcast(
      ({ query }) => ({
        type: 'vitals',
        vitals: this.#statesFor(query).flatMap((state) => leases.vitalsIn(state)),
      }),
      ({ query }) => query.vitals,
    );
  }

  #depart(watcher: Watcher): void {
    const { cluster, replica } = watcher.query;
    if (!this.#watchers.delete(watcher) || !cluster || !replica) return;
    // If this fails, the lease merely runs its full length.
    this.#context.leases.cutShort({ cluster, role: 'replica', id: replica }).catch(() => undefined);
  }

  #cutOffAll(): void {
    const watchers = [...this.#watchers];
    this.#watchers.clear();
    for (const watcher of watchers) watcher.cutOff();
  }
}

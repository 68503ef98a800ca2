import type { Replica } from '../../contract/replica.ts';
import type { Need } from '../../engines/protocol.ts';
import type { Log } from '../../runtime/log.ts';
import { sharedNow } from '../table/fence.ts';
import type { Table } from '../table/fence.ts';
import type { Lateness } from '../upstream/lateness.ts';
import { Upstream } from '../upstream/upstream.ts';
import { addressOf, choose } from './choose.ts';
import type { LocalView } from './choose.ts';

/** Applies the routing rules to the table and to the gateway's own view of the replicas. */
export class Router {
  readonly #mirror: Table;
  readonly #ping: string;
  readonly #log: Log;
  /** By address. */
  readonly #upstreams = new Map<string, Upstream>();

  constructor(mirror: Table, ping: string, log: Log) {
    this.#mirror = mirror;
    this.#ping = ping;
    this.#log = log;
  }

  get upstreams(): Iterable<Upstream> {
    return this.#upstreams.values();
  }

  /** False for a moment after a freeze, until a coordinator or the agents have been heard. */
  get isAssured(): boolean {
    return sharedNow() < this.#mirror.assurance.until;
  }

  /** Whether every replica that is in use can be reached on its Gremlin port, as far as is known. */
  get hasGremlinPorts(): boolean {
    return this.#mirror.state.replicaList().every((replica) => {
      if (replica.presence === 'down' || !this.reachable(replica.url)) return true;
      if (replica.presence === 'declared' && !this.#mirror.state.cluster?.settings.routeToUnknown)
        return true;
      const address = addressOf(replica, 'gremlin');
      return address !== null && this.reachable(address);
    });
  }

  reachable(address: string): boolean {
    return this.#upstreams.get(address)?.reachable ?? true;
  }

  sessions(address: string): number {
    return this.#upstreams.get(address)?.sessions ?? 0;
  }

  inFlight(address: string): number {
    return this.#upstreams.get(address)?.inFlight ?? 0;
  }

  /**
   * Send at once, with no wait in between: the gateway may acknowledge a newer table meanwhile.
   * `avoid` holds addresses, and `surcharge` adds to the load of one.
   */
  pick(
    need: Need,
    avoid?: ReadonlySet<string>,
    surcharge?: (address: string, replica: string | undefined) => number,
  ): Upstream | undefined {
    if (!this.isAssured) return undefined;
    const tiebreak = Math.floor(Math.random() * 2 ** 20);
    const now = performance.now();
    const view: LocalView = {
      blind: this.#mirror.assurance.blind,
      reachable: (address) => this.reachable(address) && !avoid?.has(address),
      load: (address) => {
        const upstream = this.#upstreams.get(address);
        const own = upstream ? (upstream.inFlight + 1) * upstream.lateness.handicap(now) : 1;
        return own + (surcharge?.(address, upstream?.replica) ?? 0);
      },
    };
    const choice = choose(this.#mirror.state, need, view, tiebreak);
    return choice && this.upstreamOf(choice.replica, need.port);
  }

  upstreamOf(replica: Replica, port: Need['port']): Upstream | undefined {
    const address = addressOf(replica, port);
    if (address === null) return undefined;
    const known = this.#upstreams.get(address);
    if (known?.replica === replica.id) return known;
    known?.retire();
    const upstream = new Upstream({
      replica: replica.id,
      address,
      servername: replica.dnsName ?? undefined,
      closeAfterError: address === replica.gremlinUrl,
      ping: this.#ping,
      peers: () => this.#latenessAt(port),
      opensLater: () => {
        const current = this.#mirror.state.replicas.get(replica.id);
        return current && port === 'rest' ? this.upstreamOf(current, 'gremlin') : undefined;
      },
      onReachability: (trouble) => {
        const which = { replica: replica.id, address };
        if (trouble === undefined) this.#log.info(which, 'The replica answers again.');
        else this.#log.warn({ ...which, trouble }, 'The replica gets no traffic until it answers.');
        this.#mirror.changed.ring();
      },
    });
    this.#upstreams.set(address, upstream);
    return upstream;
  }

  /** Follows a change of replicas: lets go of addresses that have left, and of reads on lost ones. */
  review(): void {
    for (const [address, upstream] of this.#upstreams) {
      const replica = this.#mirror.state.replicas.get(upstream.replica);
      if (replica?.presence === 'silent' || replica?.presence === 'down')
        void upstream.recallReads();
      if (replica?.url === address || replica?.gremlinUrl === address) continue;
      upstream.retire();
      this.#upstreams.delete(address);
    }
  }

  destroy(): void {
    for (const upstream of this.#upstreams.values()) upstream.destroy();
  }

  #latenessAt(port: Need['port']): Lateness[] {
    const all: Lateness[] = [];
    for (const replica of this.#mirror.state.replicaList()) {
      const upstream = this.#upstreams.get(addressOf(replica, port) ?? '');
      if (upstream) all.push(upstream.lateness);
    }
    return all;
  }
}

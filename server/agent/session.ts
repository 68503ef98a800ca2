import { setMaxListeners } from 'node:events';
import type { Api } from '../client/api.ts';
import type { Mirror } from '../client/mirror.ts';
import type { Finding } from '../contract/finding.ts';
import { timing } from '../contract/limits.ts';
import { isProblem } from '../contract/api/problem.ts';
import type { GraphName } from '../contract/names.ts';
import type { Capabilities } from '../contract/replica.ts';
import { Bell } from '../runtime/bell.ts';
import { messageOf } from '../runtime/errors.ts';
import type { Log } from '../runtime/log.ts';
import { unlessAborted } from '../runtime/pause.ts';
import type { Incarnation } from './server-probe.ts';

/** The replica that an agent speaks for. */
export interface Identity {
  cluster: string;
  engine: string;
  id: string;
  url: string;
  gremlinUrl: string | null;
  dnsName?: string | undefined;
  /** Where this agent gives its `schemaNews`. */
  agentUrl?: string | undefined;
}

export interface SessionOptions extends Identity {
  api: Api;
  mirror: Mirror;
  log: Log;
  /** Earlier reports are void, and everything must be proven again. */
  onJoined: () => void;
  /** A client waits for this graph. */
  onWanted?: (graph: GraphName) => void;
}

/** What an agent acts as, while its server is usable and the coordinator knows this incarnation. */
export interface Membership {
  incarnation: string;
  capabilities: Capabilities;
  rebooted: boolean;
  ordinal: number | null;
}

/** A heartbeat that takes longer is sent again, to the next coordinator if there is one. */
const HEARTBEAT_DEADLINE_MS = 3 * timing.heartbeatMs;

const LEAVE_MS = 5 * timing.heartbeatMs;

/**
 * All agents beat on the clock's second, so that a coordinator wakes once for them, and writes them in one statement.
 * The margin keeps a timer that fires early from causing two beats.
 */
function untilNextBeat(): number {
  const margin = timing.heartbeatMs / 10;
  return timing.heartbeatMs + margin - ((Date.now() + margin) % timing.heartbeatMs);
}

/** Keeps a replica registered: joins for each incarnation, and renews the lease. */
export class Session {
  findings: Finding[] = [];
  /** Undefined until they have been counted in this incarnation. */
  scriptThreads: number | undefined;
  /** Why the last heartbeat failed, or undefined if it did not. */
  trouble: string | undefined = 'The agent has not joined yet.';
  readonly #options: SessionOptions;
  readonly #due = new Bell();
  #observed: Incarnation | undefined;
  /** Aborts when `#observed` is replaced: that news must not wait behind a heartbeat. */
  #outdated = new AbortController();
  #joined: Incarnation | undefined;
  #ordinal: number | null = null;
  /** False after another agent has taken this id. Two that kept displacing each other would bind nothing. */
  #mayDisplace = true;

  #leased = new AbortController();
  #lapse: ReturnType<typeof setTimeout> | undefined;

  constructor(options: SessionOptions) {
    this.#options = options;
  }

  /**
   * Aborts when no heartbeat has been answered for so long that its operations may be another agent's. After
   * a freeze its timer fires before any answer of the engine is read.
   */
  get leased(): AbortSignal {
    return this.#leased.signal;
  }

  get params(): { cluster: string; replica: string } {
    return { cluster: this.#options.cluster, replica: this.#options.id };
  }

  get membership(): Membership | undefined {
    const joined = this.#joined;
    if (!joined?.info || joined !== this.#observed) return undefined;
    return {
      incarnation: joined.id,
      capabilities: joined.info.capabilities,
      rebooted: joined.rebooted,
      ordinal: this.#ordinal,
    };
  }

  get serverError(): string | undefined {
    return this.#observed?.error ?? undefined;
  }

  /** Whether the coordinator has been told that the server cannot be used. */
  get reportedDown(): boolean {
    return this.#joined !== undefined && this.#joined === this.#observed && !this.#joined.info;
  }

  observe(incarnation: Incarnation): void {
    const { log } = this.#options;
    if (incarnation.error === null)
      log.info({ version: incarnation.info?.version }, 'the server is up');
    else log.warn(`the server cannot be used: ${incarnation.error}`);
    this.#observed = incarnation;
    this.#outdated.abort();
    this.#outdated = new AbortController();
    this.findings = [];
    this.scriptThreads = undefined;
    this.beatNow();
  }

  /** The database may have been restored to a time when this id was an earlier agent's. */
  historyChanged(): void {
    this.#mayDisplace = true;
  }

  beatNow(): void {
    this.#due.ring();
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const due = this.#due.wait(untilNextBeat(), signal);
      const trouble = await this.#beat(signal).then(() => undefined, messageOf);
      if (trouble !== undefined && trouble !== this.trouble && !signal.aborted) {
        this.#options.log.warn(`the lease was not renewed, and will be tried again: ${trouble}`);
      }
      this.trouble = trouble ?? (this.#joined ? undefined : this.trouble);
      await due;
    }
    this.#leased.abort();
    await this.#leave();
  }

  /** Without this the stop would look like a crash. A server that has failed unreported is not excused. */
  async #leave(): Promise<void> {
    const { api, log } = this.#options;
    const { incarnation } = this.membership ?? {};
    if (incarnation === undefined) return;
    await api
      .leaveReplica({ params: this.params, body: { incarnation }, deadlineMs: LEAVE_MS })
      .catch((error: unknown) =>
        log.warn(
          `no coordinator heard of this stop, so it may be reported as a loss: ${messageOf(error)}`,
        ),
      );
  }

  #renewedAt(sentAt: number): void {
    if (this.#leased.signal.aborted) this.#leased = new AbortController();
    setMaxListeners(0, this.#leased.signal);
    clearTimeout(this.#lapse);
    const lapse = (): void =>
      this.#leased.abort(new Error('The agent lost touch with the coordinator.'));
    this.#lapse = setTimeout(lapse, sentAt + timing.fenceMs - performance.now()).unref();
  }

  async #beat(signal: AbortSignal): Promise<void> {
    const { api, mirror } = this.#options;
    const incarnation = this.#observed;
    if (!incarnation) return;
    if (incarnation !== this.#joined) return this.#join(incarnation, signal);
    const sentAt = performance.now();
    try {
      const { findings, scriptThreads } = this;
      const body = { incarnation: incarnation.id, watch: mirror.health, findings, scriptThreads };
      const renewal = api.renewReplica({
        params: this.params,
        body,
        signal,
        deadlineMs: HEARTBEAT_DEADLINE_MS,
      });
      const { wanted = [] } = await unlessAborted(renewal, this.#outdated.signal);
      for (const graph of wanted) this.#options.onWanted?.(graph);
      this.#renewedAt(sentAt);
      if (mirror.health.connected) this.#mayDisplace = false;
    } catch (error) {
      if (isProblem(error, 'fenced', 'not-found')) this.#joined = undefined;
      if (incarnation === this.#observed) throw error;
    }
  }

  async #join(incarnation: Incarnation, signal: AbortSignal): Promise<void> {
    const { api, mirror, cluster, engine, id, url, gremlinUrl, dnsName, agentUrl } = this.#options;
    const known = mirror.state.replicas.get(id);
    const taken =
      !this.#joined && known?.presence === 'live' && known.incarnation !== incarnation.id;
    if (taken && !this.#mayDisplace) {
      throw new Error(
        `Another agent has joined as "${id}". This one stands by until that one is lost.`,
      );
    }
    const call = { signal, deadlineMs: HEARTBEAT_DEADLINE_MS };
    if (mirror.state.cluster?.engine !== engine)
      await api.declareCluster({ params: { cluster }, body: { engine }, ...call });
    const { version = null, capabilities = null, bootId = null } = incarnation.info ?? {};
    const body = {
      url,
      gremlinUrl,
      version,
      capabilities,
      dnsName,
      agentUrl,
      bootId,
      starting: incarnation.starting,
      storageLost: incarnation.storageLost,
      incarnation: incarnation.id,
      error: incarnation.error,
      watch: mirror.health,
    };
    const sentAt = performance.now();
    const { ordinal = null } = await api.joinReplica({ params: this.params, body, ...call });
    this.#ordinal = ordinal;
    this.#renewedAt(sentAt);
    this.#joined = incarnation;
    this.#options.onJoined();
  }
}

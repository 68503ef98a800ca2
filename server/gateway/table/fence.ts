import type { Change } from '../../contract/event.ts';
import type { Mirror } from '../../client/mirror.ts';
import type { RouteOutput } from '../../contract/routes.ts';
import { SCHEMA_NEWS_PATH, schemaNews } from '../../contract/schema/news.ts';
import type { SchemaNews } from '../../contract/schema/news.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import type { Log } from '../../runtime/log.ts';
import { pause } from '../../runtime/pause.ts';

const ASK_MS = 1000;
/** What the agents said holds for this long from the asking. With the next asking, it must fit `timing.spreadMs`. */
const NEWS_HOLDS_MS = 3000;
/** The asking begins this long before the lease ends, so that no request waits in between. */
const OVERLAP_MS = 2 * ASK_MS;

/** A clock that all of a gateway's processes share, and that runs on while one is frozen. */
export const sharedNow = (): number => Number(process.hrtime.bigint() / 1_000_000n);

/** Why a table can be trusted to know every schema change that was answered. */
export interface Assurance {
  /** By `sharedNow`. After it, requests are held. */
  until: number;
  /** Neither a coordinator nor any agent answers, so only the replica that runs schema changes is sure to be fresh. */
  blind: boolean;
}

/** The routing table: the mirror itself, or a worker's copy of it. */
export type Table = Pick<Mirror, 'state' | 'health' | 'changed'> & {
  readonly assurance: Assurance;
};

/** The changes by which `state` routes a graph only to the replicas that have proven its newest schema. */
function changesFor(
  state: ClusterState,
  { graph: uid, generation, provenOn }: SchemaNews[number],
): Change[] {
  const graph = state.graphs.get(uid);
  const binding = state.bindingsOf({ uid }).get(provenOn ?? '');
  const changes: Change[] = [];
  if (!graph || generation < graph.generation) return changes;
  if (generation > graph.generation)
    changes.push({ kind: 'graph', value: { ...graph, generation }, deleted: false });
  if (binding && binding.generation < generation)
    changes.push({
      kind: 'binding',
      value: { ...binding, state: 'READY', generation },
      deleted: false,
    });
  return changes;
}

/**
 * Keeps a gateway off stale replicas after its lease has ended, when coordinators no longer wait for it. It
 * cannot tell being cut off from an outage of the control plane, so it asks the agents: a schema changes only
 * through one, and each hears of every change. What they say goes into the table.
 */
export class Fence {
  readonly assurance: Assurance = { until: 0, blind: false };
  readonly #mirror: Mirror;
  readonly #onChange: (changes?: Change[]) => void;
  /** Renewals that count once the table has reached their revision. */
  #renewals: { revision: number; until: number }[] = [];
  #leasedUntil = 0;
  readonly #news = new Map<string, SchemaNews[number]>();

  constructor(mirror: Mirror, onChange: (changes?: Change[]) => void) {
    this.#mirror = mirror;
    this.#onChange = onChange;
  }

  noteRenewal(sentAt: number, { leaseMs, revision }: RouteOutput<'renewGateway'>): void {
    this.#renewals = [...this.#renewals.slice(-10), { revision, until: sentAt + leaseMs }];
    this.review([]);
  }

  /**
   * Passes on what the watch has changed, which may have undone the news. Without `events`, anything in the
   * table may have changed.
   */
  review(events?: readonly Change[], newsUntil = 0, blind = this.assurance.blind): void {
    const { state, health, changed } = this.#mirror;
    for (const { revision, until } of this.#renewals) {
      if (!health.connected || (health.position?.revision ?? -1) < revision) continue;
      this.#leasedUntil = Math.max(this.#leasedUntil, until);
    }
    const leased = this.#leasedUntil > sharedNow();
    if (!this.#isLapsing()) this.#news.clear();
    const changes = [...this.#news.values()].flatMap((news) => {
      const its = changesFor(state, news);
      for (const change of its) state.apply(change);
      return its;
    });
    const until = Math.max(this.assurance.until, this.#leasedUntil, newsUntil);
    Object.assign(this.assurance, { until, blind: blind && !leased });
    this.#onChange(events && [...events, ...changes]);
    changed.ring();
  }

  async run(log: Log, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const [next, wasBlind] = [pause(ASK_MS, signal), this.assurance.blind];
      if (this.#isLapsing()) await this.#askAgents();
      if (this.assurance.blind && !wasBlind)
        log.warn(
          'No coordinator and no agent answers, so requests go to the replica that runs schema changes.',
        );
      await next;
    }
  }

  #isLapsing(): boolean {
    return this.#leasedUntil - sharedNow() < OVERLAP_MS;
  }

  async #askAgents(): Promise<void> {
    const { state, health } = this.#mirror;
    const askedAt = sharedNow();
    const agents = new Set(state.replicaList().flatMap(({ agentUrl }) => agentUrl ?? []));
    const path = `${SCHEMA_NEWS_PATH}?after=${health.position?.revision ?? 0}`;
    const answers = await Promise.allSettled(
      [...agents].map(async (url) => {
        const response = await fetch(url + path, { signal: AbortSignal.timeout(ASK_MS) });
        for (const news of schemaNews.parse(await response.json()))
          this.#news.set(`${news.graph} ${news.generation} ${news.provenOn}`, news);
      }),
    );
    const blind = agents.size > 0 && answers.every(({ status }) => status === 'rejected');
    this.review([], askedAt + NEWS_HOLDS_MS, blind);
  }
}

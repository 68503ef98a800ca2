import type { Event } from '../../contract/event.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import type { Draft } from '../draft.ts';
import type { IndexReading } from '../indexes/monitor.ts';
import type { JumpReading } from '../queries/jump-watch.ts';
import { reviewAlerts } from './lifecycle.ts';
import { liveLeases } from './rules/watch.ts';
import { Suspects } from './suspects.ts';

/** What one coordinator remembers for the alert rules. All of it can be lost without harm. */
export class AlertEvaluator {
  readonly #clusters: () => ReadonlyMap<string, ClusterState>;
  /** Not by name: a cluster that is forgotten and declared again has a new state, as has one that is reloaded. */
  readonly #suspects = new WeakMap<ClusterState, Suspects>();
  readonly #wordedAt = new Map<string, string>();

  constructor(clusters: () => ReadonlyMap<string, ClusterState>) {
    this.#clusters = clusters;
    this.follow(null);
  }

  /** A `Follower` of the ledger. It must not look at the state while a draft is in it. */
  follow(events: Event[] | null): void {
    if (!events) this.#wordedAt.clear();
    for (const [name, state] of this.#clusters()) {
      const suspects = this.#suspects.get(state);
      if (suspects && events) suspects.follow(events.filter(({ cluster }) => cluster === name));
      else this.#suspects.set(state, new Suspects(state));
    }
    for (const event of events ?? []) {
      if (event.kind !== 'alert') continue;
      if (event.deleted || event.value.resolvedAt !== null) this.#wordedAt.delete(event.value.id);
      else if (event.type === 'alert.updated') this.#wordedAt.set(event.value.id, event.at);
    }
  }

  review(draft: Draft, conclusive: boolean, indexes?: IndexReading, jumps?: JumpReading): void {
    const suspects = this.#suspects.get(draft.state);
    if (!suspects) return;
    // Nobody's watch can be connected while the coordinators are away.
    suspects.hear(conclusive ? liveLeases(draft) : []);
    reviewAlerts(draft, {
      suspects,
      conclusive,
      indexes,
      jumps,
      wordedAt: (id) => this.#wordedAt.get(id),
    });
  }
}

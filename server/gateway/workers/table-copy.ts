import type { Change } from '../../contract/event.ts';
import type { WatchHealth } from '../../contract/replica.ts';
import { ClusterState } from '../../contract/state/state.ts';
import { Bell } from '../../runtime/bell.ts';
import type { Assurance, Table } from '../table/fence.ts';
import type { Update } from './calls.ts';

/** A worker's copy of the primary's table. */
export class TableCopy implements Table {
  state = new ClusterState();
  health: WatchHealth = { connected: false, position: null, reconnects: 0 };
  assurance: Assurance = { until: 0, blind: false };
  readonly changed = new Bell();
  #draft = new ClusterState();

  draft(changes: readonly Change[]): void {
    for (const change of changes) this.#draft.apply(change);
  }

  update({ changes, health, assurance, whole }: Update): void {
    if (whole) [this.state, this.#draft] = [this.#draft, new ClusterState()];
    for (const change of changes) this.state.apply(change);
    this.health = health;
    this.assurance = assurance;
    this.changed.ring();
  }
}

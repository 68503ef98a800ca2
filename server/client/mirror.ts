import type { Change, Event } from '../contract/event.ts';
import type { Position, WatchHealth } from '../contract/replica.ts';
import { ClusterState } from '../contract/state/state.ts';
import { Bell } from '../runtime/bell.ts';
import { Watch } from './watch.ts';
import type { WatchOptions } from './watch.ts';

export interface MirrorOptions extends Omit<
  WatchOptions,
  'cluster' | 'snapshot' | 'from' | 'onSnapshot'
> {
  cluster: string;
  /** State from an earlier run, to use until the watch connects and to resume from. */
  saved?: { position: Position; changes: Change[] };
}

/** One cluster's state, kept current by a watch. The callbacks run after `state` has changed. */
export class Mirror {
  state = new ClusterState();
  /** Rings after each change of `state` or of the connection. */
  readonly changed = new Bell();
  readonly #watch: Watch;

  constructor(options: MirrorOptions, signal: AbortSignal) {
    if (options.saved) this.#replace(options.saved.changes);
    this.#watch = new Watch(
      {
        ...options,
        from: options.saved?.position,
        onSnapshot: (changes) => this.#replace(changes),
        onEvents: (events: Event[]) => {
          for (const event of events) this.state.apply(event);
          options.onEvents?.(events);
          this.changed.ring();
        },
        onReconnect: (info) => {
          options.onReconnect?.(info);
          this.changed.ring();
        },
        onDisconnect: (reason) => {
          options.onDisconnect?.(reason);
          this.changed.ring();
        },
      },
      signal,
    );
  }

  get health(): WatchHealth {
    return this.#watch.health;
  }

  #replace(changes: Change[]): void {
    this.state = new ClusterState();
    for (const change of changes) this.state.apply(change);
  }
}

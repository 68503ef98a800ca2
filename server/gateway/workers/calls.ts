import type { MetricObjectWithValues, MetricValue } from 'prom-client';
import type { Change } from '../../contract/event.ts';
import type { StopOrder, StopOutcome } from '../../contract/queries/requests.ts';
import type { WatchHealth } from '../../contract/replica.ts';
import type { Traffic } from '../../contract/traffic.ts';
import type { FollowedTasks } from '../changes/tasks.ts';
import type { OpenList } from '../queries/open-requests.ts';
import type { Ended } from '../queries/recorder.ts';
import type { Assurance } from '../table/fence.ts';
import type { FrontSettings } from '../front.ts';

export type Samples = MetricObjectWithValues<MetricValue<string>>[];

export interface Update {
  changes: readonly Change[];
  health: WatchHealth;
  assurance: Assurance;
  /** The table that has been drafted takes the place of the old one first. */
  whole: boolean;
}

/** Its tasks are those of every worker. */
export type PrimaryCalls = FollowedTasks & {
  /** A worker has loaded. Whatever it was sent before would have been lost. */
  hello(): void;
  /** A worker has drained, and is about to end. */
  keepEnded(ended: Ended): void;
};

export type WorkerCalls = FollowedTasks & {
  /** A piece of a whole table. */
  draft(changes: readonly Change[]): void;
  update(update: Update): void;
  /** Gives the gateway's address. */
  listen(settings: FrontSettings): Promise<string>;
  /** Its answer also proves that the worker routes by every update that was sent before. */
  traffic(): Traffic;
  samples(): Promise<Samples>;
  listOpen(): OpenList;
  takeEnded(): Ended;
  stopRequest(order: StopOrder): StopOutcome | null;
  ping(): void;
};

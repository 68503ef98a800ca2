import { OTHER, SLOW_MS } from '../../contract/queries/requests.ts';
import type { DigestTally, QueryWindow, SlowRequest } from '../../contract/queries/requests.ts';
import { countIn, emptyTally } from '../../contract/queries/tally.ts';
import { bounds } from '../bounds.ts';
import type { OpenRequest } from './open-request.ts';

export type Ended = Omit<QueryWindow, 'id' | 'at'>;

const IDLE_MS = 15 * 60_000;

/** Keys that keep their place while they are in use, so that a flood of new ones displaces none. */
class Places {
  readonly #usedAt = new Map<string, number>();

  admits(key: string, most: number, now: number): boolean {
    if (!this.#usedAt.has(key) && this.#usedAt.size >= most) return false;
    this.#usedAt.set(key, now);
    return true;
  }

  expire(now: number): void {
    for (const [key, at] of this.#usedAt) if (now - at > IDLE_MS) this.#usedAt.delete(key);
  }
}

/** Tallies the requests that end, within bounds. */
export class Recorder {
  readonly #digestPlaces = new Places();
  readonly #graphPlaces = new Places();
  readonly #digests = new Map<string, DigestTally>();
  readonly #replicas = new Map<string, Ended['replicas'][number]>();
  #slow: SlowRequest[] = [];

  record(open: OpenRequest, caller: string, status: number | undefined, now: number): void {
    const { digest, shape, graph, replica, bytes, stoppedBy } = open;
    const [ms, failed] = [now - open.began, status === undefined || status >= 400];
    countIn(this.#digestTally(open, caller, ms, now), ms, bytes, failed);
    if (replica !== null) {
      const sum = this.#replicas.get(replica) ?? { replica, ...emptyTally() };
      countIn(sum, ms, bytes, failed);
      this.#replicas.set(replica, sum);
    }
    if (ms < SLOW_MS && stoppedBy === null) return;
    const at = new Date().toISOString();
    this.#slow.push({
      at,
      digest,
      shape,
      graph,
      caller,
      replica,
      ms: Math.round(ms),
      bytes,
      status: status ?? null,
      stoppedBy,
    });
    if (this.#slow.length > bounds.slowPerWindow) this.#slow.sort((a, b) => b.ms - a.ms).pop();
  }

  /** What has ended since the last call. */
  take(now: number): Ended {
    const ended = {
      digests: [...this.#digests.values()],
      replicas: [...this.#replicas.values()],
      slow: this.#slow,
    };
    this.#digests.clear();
    this.#replicas.clear();
    this.#slow = [];
    this.#digestPlaces.expire(now);
    this.#graphPlaces.expire(now);
    return ended;
  }

  #digestTally(
    { digest, shape, graph }: OpenRequest,
    caller: string,
    ms: number,
    now: number,
  ): DigestTally {
    const key = `${digest}${graph} ${caller}`;
    const known = this.#digests.get(key);
    if (known) return known;
    // A slow request is the one that an operator will look for.
    const most = bounds.digests + (ms < SLOW_MS ? 0 : bounds.slowDigests);
    if (this.#digestPlaces.admits(key, most, now))
      return this.#begin(key, { digest, shape, graph, caller });
    const place = this.#graphPlaces.admits(graph, bounds.digests, now) ? graph : OTHER;
    return (
      this.#digests.get(place) ??
      this.#begin(place, { digest: OTHER, shape: '', graph: place, caller: OTHER })
    );
  }

  #begin(
    key: string,
    subject: Pick<DigestTally, 'digest' | 'shape' | 'graph' | 'caller'>,
  ): DigestTally {
    const sum = { ...subject, ...emptyTally() };
    this.#digests.set(key, sum);
    return sum;
  }
}

import { messageOf } from '../runtime/errors.ts';
import { pause } from '../runtime/pause.ts';
import { claimWork } from '../store/index-work/claim.ts';
import type { Claim, Span } from '../store/index-work/claim.ts';
import type { AnyIndex } from '../store/index-work/rows.ts';
import { runBatch } from './batch.ts';
import type { Context } from './context.ts';
import { batchesAtOnce, nextPace, retryPauseMs } from './pace.ts';
import type { BatchResult, Pace } from './pace.ts';
import type { Slots } from '../runtime/slots.ts';

/** A batch this large is taken for the front of a backlog. */
const MORE_BEHIND = 100;
/** How long a row that comes free behind the claims can be passed over. */
const REWIND_MS = 500;

/**
 * Empties one index's queue. Several batches are under way at once, so that one is claimed and read while
 * another is written. It waits out its own failures holding nothing that another index needs.
 */
export class Drain {
  /** On `performance.now()`. */
  wokenAt = 0;
  /** As last read. */
  index: AnyIndex;
  readonly #context: Context;
  readonly #slots: Slots;
  readonly #onBatch: (items: number) => void;
  readonly #workers = new Set<Promise<void>>();
  #working = 0;
  #wakes = 0;
  /** Until then work gathers. The next poll after it wakes the drain. */
  #restsUntil = 0;
  #pace: Pace;
  /** The end of the last claim, if that was full. */
  #reached: Span | undefined;
  #rewoundAt = 0;

  /** `slots` bounds the batches of all indexes on the backend. */
  constructor(context: Context, index: AnyIndex, slots: Slots, onBatch: (items: number) => void) {
    this.#context = context;
    this.index = index;
    this.#slots = slots;
    this.#onBatch = onBatch;
    this.#pace = { batch: context.settings.batch, failures: 0 };
  }

  get idle(): boolean {
    return this.#working === 0;
  }

  /** There may be work. */
  wake(): void {
    const { settings, signal } = this.#context;
    this.#wakes++;
    this.wokenAt = performance.now();
    if (signal.aborted || this.#working >= batchesAtOnce(this.#pace, settings)) return;
    const worker: Promise<void> = this.#work().finally(() => this.#workers.delete(worker));
    this.#workers.add(worker);
  }

  async stopped(): Promise<void> {
    await Promise.all(this.#workers);
  }

  async #work(): Promise<void> {
    const { settings, signal } = this.#context;
    this.#working++;
    while (!signal.aborted && this.#working <= batchesAtOnce(this.#pace, settings)) {
      if (performance.now() < this.#restsUntil) break;
      const wakes = this.#wakes;
      const pauseMs = retryPauseMs(this.#pace.failures + 1);
      const result = await this.#slots
        .use(() => this.#take(pauseMs))
        .catch((error: unknown) => ({
          claimed: 0,
          read: 0,
          answered: 0,
          failed: 1,
          error: messageOf(error),
        }));
      if (result) this.#learn(result);
      // A wake that came during the claim may be for a commit that the claim did not see.
      else if (wakes === this.#wakes) break;
      if (result && this.#pace.failures > 0) await pause(pauseMs, signal);
    }
    this.#working--;
  }

  async #take(pauseMs: number): Promise<BatchResult | undefined> {
    const { documents, signal } = this.#context;
    if (signal.aborted) return undefined;
    const takenAt = performance.now();
    const limit = this.#pace.batch;
    const claim = await this.#claim(limit);
    if (!claim) return undefined;
    if (claim.elements.length < limit) this.#restsUntil = takenAt + (documents.gatherMs ?? 0);
    if (claim.elements.length >= Math.min(limit, MORE_BEHIND)) this.wake();
    return runBatch(this.#context, this.index, { claim, takenAt }, pauseMs);
  }

  /** In a backlog it goes on from the last claim, and so steps over neither held rows nor those that are gone. */
  async #claim(limit: number): Promise<Claim | undefined> {
    const { sql, settings } = this.#context;
    const after = performance.now() - this.#rewoundAt < REWIND_MS ? this.#reached : undefined;
    if (!after) this.#rewoundAt = performance.now();
    const claim = await claimWork(sql, this.index.id, { ...settings, limit, after });
    this.#reached = claim?.elements.length === limit ? claim.spans?.at(-1) : undefined;
    return claim ?? (after && this.#claim(limit));
  }

  #learn(result: BatchResult): void {
    const { log, settings, signal } = this.#context;
    const { graph, name: index } = this.index;
    const before = this.#pace.failures;
    this.#pace = nextPace(this.#pace, result, settings.batch);
    this.#onBatch(result.claimed);
    if (before === 0 && this.#pace.failures > 0 && result.error !== undefined && !signal.aborted)
      log.warn({ graph, index }, `a batch failed, and will be tried again: ${result.error}`);
    if (before > 0 && this.#pace.failures === 0)
      log.info({ graph, index }, 'the index takes writes again');
  }
}

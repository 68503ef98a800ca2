import { messageOf } from '../runtime/errors.ts';
import { pause } from '../runtime/pause.ts';
import { recordError } from '../store/index-work/catalog.ts';
import { gaveWay, queueRechecks } from '../store/index-work/enqueue.ts';
import type { DueIndex, Duty } from '../store/index-work/indexers.ts';
import type { AnyIndex } from '../store/index-work/rows.ts';
import { recordVerifyError } from '../store/index-work/verifies.ts';
import { build, purge } from './build.ts';
import type { Context } from './context.ts';
import { Drain } from './drain.ts';
import { Slots } from '../runtime/slots.ts';
import { verify } from './verify.ts';

/** Each bound is for one backend, so that one that hangs takes nothing from the other. */
const INDEXES_AT_FULL_SPEED = 4;
const CHORES_OF_A_KIND = 8;

const FAILURE_PAUSE_MS = 1000;
const FORGET_MS = 10 * 60_000;

type Chore = Exclude<Duty, 'drain'>;

/** Runs what the indexes of one backend need, each apart from the others. */
export class Duties {
  readonly #context: Context;
  readonly #slots: Slots;
  readonly #onBatch: (items: number) => void;
  readonly #drains = new Map<string, Drain>();
  readonly #chores: Record<Chore, Map<string, Promise<void>>> = {
    build: new Map(),
    recheck: new Map(),
    verify: new Map(),
    purge: new Map(),
  };

  constructor(context: Context, onBatch: (items: number) => void) {
    this.#context = context;
    this.#slots = new Slots(context.settings.concurrency * INDEXES_AT_FULL_SPEED);
    this.#onBatch = onBatch;
  }

  /** Starts what is due and not under way. What finds no room is still due at the next look. */
  take(index: DueIndex): void {
    for (const duty of index.duties) {
      if (duty === 'drain') {
        this.#drainOf(index).wake();
        continue;
      }
      const running = this.#chores[duty];
      if (running.has(index.id) || running.size >= CHORES_OF_A_KIND) continue;
      const chore = this.#do(duty, index).catch((error: unknown) => this.#fail(duty, index, error));
      running.set(
        index.id,
        chore.finally(() => running.delete(index.id)),
      );
    }
  }

  /** Says whether it knows the index. */
  wake(id: string): boolean {
    this.#drains.get(id)?.wake();
    return this.#drains.has(id);
  }

  forgetIdle(): void {
    for (const [id, drain] of this.#drains)
      if (drain.idle && performance.now() - drain.wokenAt > FORGET_MS) this.#drains.delete(id);
  }

  async stopped(): Promise<void> {
    await Promise.all(Object.values(this.#chores).flatMap((running) => [...running.values()]));
    await Promise.all([...this.#drains.values()].map((drain) => drain.stopped()));
  }

  #drainOf(index: AnyIndex): Drain {
    const drain =
      this.#drains.get(index.id) ?? new Drain(this.#context, index, this.#slots, this.#onBatch);
    drain.index = index;
    this.#drains.set(index.id, drain);
    return drain;
  }

  #do(chore: Chore, index: AnyIndex): Promise<void> {
    const context = this.#context;
    switch (chore) {
      case 'build':
        return build(context, index.id, () => this.#drainOf(index).wake());
      case 'recheck':
        return queueRechecks(context.sql, index.id);
      case 'verify':
        return verify(context, index.id);
      case 'purge':
        return purge(context, index.id);
    }
  }

  /** The chore stays due. Its error goes where operators look, or to the log when nothing shows it there. */
  async #fail(chore: Chore, { id, graph, name }: AnyIndex, error: unknown): Promise<void> {
    const { sql, log, signal } = this.#context;
    if (signal.aborted || gaveWay(error)) return;
    const words = messageOf(error);
    const warn = (): void =>
      log.warn({ graph, index: name }, `a ${chore} failed, and will be tried again: ${words}`);
    if (chore === 'purge') warn();
    else await (chore === 'verify' ? recordVerifyError : recordError)(sql, id, words).catch(warn);
    await pause(chore === 'purge' ? 10 * FAILURE_PAUSE_MS : FAILURE_PAUSE_MS, signal);
  }
}

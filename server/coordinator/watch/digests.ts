import type { Event } from '../../contract/event.ts';
import type { Touch } from '../../contract/api/watch.ts';

/** The least time between two digests. */
export const DIGEST_MS = 200;
/** When more of one kind than this were touched in a cluster, a digest stops naming them. */
export const NAMED_TOUCHES = 20;

const UNNAMED = { graph: null, space: null, name: null, replica: null };

/**
 * Boils events down to what they touched, for readers that only need to know what to read again. The
 * first event after a lull is sent at once. However many follow, a digest's size and rate stay bounded.
 */
export class Digests {
  readonly #send: (touched: Touch[]) => void;
  /** By cluster and kind, and then by subject. The subject '' stands for all. */
  readonly #touched = new Map<string, Map<string, Touch>>();
  #timer: NodeJS.Timeout | undefined;

  constructor(send: (touched: Touch[]) => void, signal: AbortSignal) {
    this.#send = send;
    signal.addEventListener('abort', () => clearTimeout(this.#timer));
  }

  note(events: readonly Event[]): void {
    for (const { kind, cluster, graph, space, name, replica } of events) {
      const subjects = this.#touched.get(`${cluster} ${kind}`) ?? new Map<string, Touch>();
      this.#touched.set(`${cluster} ${kind}`, subjects);
      if (subjects.has('')) continue;
      const touch = { kind, cluster, graph, space, name, replica };
      subjects.set(`${graph} ${space}/${name} ${replica}`, touch);
      if (subjects.size <= NAMED_TOUCHES) continue;
      subjects.clear();
      subjects.set('', { ...touch, ...UNNAMED });
    }
    if (!this.#timer) this.#flush();
  }

  #flush(): void {
    this.#timer = undefined;
    if (!this.#touched.size) return;
    const touched = [...this.#touched.values()].flatMap((subjects) => [...subjects.values()]);
    this.#touched.clear();
    this.#timer = setTimeout(() => this.#flush(), DIGEST_MS).unref();
    this.#send(touched);
  }
}

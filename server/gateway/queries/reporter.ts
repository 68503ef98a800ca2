import { randomUUID } from 'node:crypto';
import { limits, timing } from '../../contract/limits.ts';
import { WINDOW_MS } from '../../contract/queries/requests.ts';
import type { QueryWindow, StopOrder, StopOutcome } from '../../contract/queries/requests.ts';
import { repeat } from '../../runtime/repeat.ts';
import type { Member } from '../member.ts';
import type { OpenList } from './open-requests.ts';
import type { Ended } from './recorder.ts';

/** While no coordinator answers, the last five minutes are kept. */
const WINDOWS_KEPT = 60;
const DEADLINE_MS = 5000;

/** The open requests of one front, or of each worker's. */
export interface RequestBooks {
  list(): Promise<OpenList[]>;
  takeEnded(): Promise<Ended[]>;
  stop(order: StopOrder): Promise<(StopOutcome | null)[]>;
}

const windowAt = (ms: number): number => ms - (ms % WINDOW_MS);

/** Tells a coordinator what is open and what has ended, and carries out the stops that it answers with. */
export class QueryReporter {
  readonly #member: Member;
  readonly #books: RequestBooks;
  readonly #workers: number;
  readonly #unsent: QueryWindow[] = [];
  #stopped: { id: string; outcome: StopOutcome }[] = [];
  #window = windowAt(Date.now());
  /** The coordinator knows that nothing is open. */
  #quiet = false;

  constructor(member: Member, books: RequestBooks, workers: number) {
    this.#workers = workers;
    this.#member = member;
    this.#books = books;
  }

  async run(): Promise<void> {
    const { log, halt } = this.#member;
    await repeat('reporting the requests', timing.heartbeatMs / 2, () => this.#report(), log, halt);
    // What cannot be told now is only missing from the figures.
    await this.#report(1000).catch(() => undefined);
  }

  async #closeWindow(): Promise<void> {
    const at = new Date(this.#window).toISOString();
    const parts = await this.#books.takeEnded();
    this.#window = windowAt(Date.now());
    for (const part of parts)
      if (part.digests.length) this.#unsent.push({ id: randomUUID(), at, ...part });
    this.#unsent.splice(0, this.#unsent.length - WINDOWS_KEPT * this.#workers);
  }

  async #report(deadlineMs = DEADLINE_MS): Promise<void> {
    const { api, cluster, id: gateway, halt } = this.#member;
    if (halt.aborted || windowAt(Date.now()) !== this.#window) await this.#closeWindow();
    do {
      const parts = await this.#books.list();
      const all = parts.flatMap(({ open }) => open).sort((a, b) => b.ageMs - a.ageMs);
      const open = all.slice(0, limits.openListed);
      const unlisted = parts.reduce((sum, part) => sum + part.unlisted, all.length - open.length);
      const [window, stopped] = [this.#unsent[0], this.#stopped];
      if (this.#quiet && !open.length && !window && !stopped.length) return;
      this.#quiet = false;
      const body = { open, unlisted, window, stopped };
      const { stop } = await api.reportQueries({ params: { cluster, gateway }, body, deadlineMs });
      this.#quiet = !open.length;
      this.#unsent.shift();
      this.#stopped = [];
      for (const order of stop) {
        const outcome = (await this.#books.stop(order)).find(Boolean) ?? 'finished';
        this.#stopped.push({ id: order.id, outcome });
      }
    } while (this.#unsent.length || this.#stopped.length);
  }
}

import { randomBytes } from 'node:crypto';
import { ProblemError } from '../../contract/api/problem.ts';
import { formatDuration } from '../../contract/duration.ts';
import { limits } from '../../contract/limits.ts';
import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { isBlocked, settingsInForce } from '../../contract/queries/guards.ts';
import type {
  OpenRequest as Listed,
  StopOrder,
  StopOutcome,
} from '../../contract/queries/requests.ts';
import { deadlineIn } from '../../gremlin/deadline.ts';
import type { Holds } from '../routing/holds.ts';
import type { Table } from '../table/fence.ts';
import { Callers } from './callers.ts';
import { digestOf } from './digest.ts';
import type { Asker, OpenRequest } from './open-request.ts';
import { Recorder } from './recorder.ts';
import type { Ended } from './recorder.ts';
import { Seats } from './seats.ts';

const TICK_MS = 100;
/** An engine that was given the deadline has this much longer to answer in its own words. */
const ENGINE_GRACE_MS = 2000;
/** Stands for a request until its shape is known, and for one that is refused before that. */
const UNREAD = digestOf('(not read)');

export interface OpenList {
  open: Listed[];
  unlisted: number;
}

/** Every request that one front has open: what guards them, stops them and counts them. */
export class OpenRequests {
  readonly seats: Seats;
  readonly #table: Table;
  readonly #prefix = `${randomBytes(4).toString('hex')}-`;
  /** Oldest first. */
  readonly #open = new Set<OpenRequest>();
  readonly #recorder = new Recorder();
  readonly #callers = new Callers();
  #lastNumber = 0;

  constructor(table: Table, holds: Holds, workers: number, halt: AbortSignal) {
    this.#table = table;
    this.seats = new Seats(table, holds, workers);
    const ticker = setInterval(() => this.#tick(), TICK_MS).unref();
    halt.addEventListener('abort', () => clearInterval(ticker));
  }

  /** Whoever begins a request must `end` it, or it is listed for ever. */
  begin(asker: Asker, shape?: string): OpenRequest {
    const named = shape === undefined ? UNREAD : digestOf(shape);
    const open: OpenRequest = {
      digest: named.digest,
      shape: named.shape,
      number: ++this.#lastNumber,
      asker,
      began: performance.now(),
      graph: '',
      takesThread: false,
      isChange: false,
      deadlineMs: null,
      enforced: false,
      replica: null,
      sentAt: undefined,
      bytes: 0,
      stoppedBy: null,
    };
    this.#open.add(open);
    return open;
  }

  /** Puts a request under its graphs' guards, and throws if they refuse it. */
  guard(
    open: OpenRequest,
    names: readonly GraphName[],
    about: { isChange: boolean; takesThread: boolean; script: string | undefined },
  ): void {
    const { state } = this.#table;
    const graphs = names.flatMap((name) => state.graphNamed(name) ?? []);
    open.graph = graphs[0] ? graphPath(graphs[0]) : '';
    if ([state.cluster, ...graphs].some((owner) => isBlocked(open.digest, owner)))
      throw new ProblemError(
        'forbidden',
        `An operator has blocked requests of this shape (digest ${open.digest}). The request was not run.`,
      );
    if (open.stoppedBy !== null) throw new ProblemError('timeout', 'The request was stopped.');
    open.isChange = about.isChange;
    if (about.isChange) return;
    const { deadlineMs } = settingsInForce(state.cluster, graphs[0]);
    open.takesThread = about.takesThread;
    open.deadlineMs = deadlineMs;
    if (deadlineMs === null) return;
    const own = deadlineIn(about.script);
    if (own === undefined) return;
    if (own === 0 || own > deadlineMs)
      throw new ProblemError(
        'forbidden',
        `The script asks for more time than its guard allows (${formatDuration(deadlineMs)}). Lower its evaluationTimeout. The request was not run.`,
      );
    open.enforced = true;
  }

  /** `status` is what its caller heard, if that was a whole answer. */
  end(open: OpenRequest, status: number | undefined): void {
    this.#open.delete(open);
    // A route that is about no graph may need no login.
    const accepted =
      open.graph !== '' && open.replica !== null && status !== undefined && status < 400;
    const caller = this.#callers.nameOf(open.asker, accepted);
    this.#recorder.record(open, caller, status, performance.now());
  }

  list(): OpenList {
    const listed: Listed[] = [];
    const now = performance.now();
    for (const open of this.#open) {
      if (listed.length === limits.openListed) break;
      const { digest, shape, graph, replica, asker, sentAt } = open;
      listed.push({
        ...{ digest, shape, graph, replica },
        id: this.#idOf(open),
        caller: this.#callers.nameOf(asker, false),
        ageMs: Math.round(now - open.began),
        state:
          sentAt === undefined && !open.isChange ? 'waiting' : asker.gone ? 'abandoned' : 'running',
        stoppable: !open.isChange && !asker.gone,
      });
    }
    return { open: listed, unlisted: this.#open.size - listed.length };
  }

  takeEnded(): Ended {
    return this.#recorder.take(performance.now());
  }

  /** Null when it has no such request that can be stopped. */
  stop({ id, by }: StopOrder): StopOutcome | null {
    const open = [...this.#open].find((one) => this.#idOf(one) === id);
    if (!open || open.isChange) return null;
    return this.#stop(open, by, 'An operator stopped this request.');
  }

  #idOf({ number }: OpenRequest): string {
    return this.#prefix + number.toString(36);
  }

  #stop(open: OpenRequest, by: string, words: string): StopOutcome {
    const atServer = open.sentAt !== undefined;
    if (open.asker.gone) return atServer ? 'runsOn' : 'notRun';
    open.stoppedBy = by;
    const effect = atServer ? 'It may or may not have taken effect.' : 'It was not run.';
    const ended = open.asker.stop(new ProblemError('timeout', `${words} ${effect}`));
    return !atServer ? 'notRun' : ended ? 'ended' : 'runsOn';
  }

  #tick(): void {
    const now = performance.now();
    for (const open of this.#open) {
      const { sentAt, deadlineMs, enforced } = open;
      if (sentAt === undefined) continue;
      this.seats.review(open, now - sentAt);
      if (deadlineMs === null || now - sentAt <= deadlineMs + (enforced ? ENGINE_GRACE_MS : 0))
        continue;
      const words = `The request passed its deadline of ${formatDuration(deadlineMs)}.`;
      this.#stop(open, 'its deadline', words);
    }
  }
}

import { limits } from '../../contract/limits.ts';
import { asMessage } from '../../contract/names.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { RouteName } from '../../contract/routes.ts';
import { messageOf } from '../../runtime/errors.ts';
import type { Log } from '../../runtime/log.ts';
import { RateLimit } from '../../runtime/rate-limit.ts';
import { record, recordAhead, recordOutcome } from '../../store/access/audit.ts';
import type { NewEntry } from '../../store/access/audit.ts';
import type { Context } from '../context.ts';
import type { Caller } from './gate.ts';
import { wordsFor } from './trail-words.ts';

export interface Attempt {
  name: RouteName;
  caller: Caller;
  params: unknown;
  query?: unknown;
  body?: unknown;
}

const FIELD_LENGTH = 300;

const fit = (words: string | undefined): string | null =>
  words ? asMessage(words.slice(0, FIELD_LENGTH)) : null;

/** Writes down who asked for each change before it runs, so that none can happen unrecorded. */
export class Trail {
  readonly #context: Pick<Context, 'database' | 'ledger'>;
  readonly #log: Log;
  readonly #unprivileged = new RateLimit(limits.unprivilegedEntries);

  constructor(context: Pick<Context, 'database' | 'ledger'>, log: Log) {
    this.#context = context;
    this.#log = log;
  }

  /** Gives the way to add the answer's status. That does not hold the answer up, and may be lost. */
  async begin(attempt: Attempt): Promise<(status: number) => void> {
    const { database } = this.#context;
    if (attempt.caller.grant?.role === 'viewer') this.#ration(attempt);
    const id = await recordAhead(database, this.#entryOf(attempt));
    return (status) => {
      recordOutcome(database, id, status).catch((error: unknown) =>
        this.#log.warn(`Audit entry ${id} lacks its status, ${status}: ${messageOf(error)}`),
      );
    };
  }

  async denied(attempt: Attempt): Promise<void> {
    this.#ration(attempt);
    await record(this.#context.database, { ...this.#entryOf(attempt), status: 403 });
  }

  /** A token that may change nothing must not be able to fill the database with entries. */
  #ration({ caller }: Attempt): void {
    const retryAfter = this.#unprivileged.take(caller.grant?.token?.id ?? '');
    if (!retryAfter) return;
    const detail = `This token has signed in or been denied too often. Wait ${retryAfter} s.`;
    throw new ProblemError('rate-limited', detail, { retryAfter });
  }

  #entryOf({ name, caller, ...request }: Attempt): NewEntry {
    const { cluster, subject, detail } = wordsFor(name, request, this.#context.ledger.clusters);
    return {
      actor: caller.actor,
      token: caller.grant?.token?.id ?? null,
      address: caller.address,
      action: name,
      cluster: fit(cluster),
      subject: fit(subject),
      detail: fit(detail),
    };
  }
}

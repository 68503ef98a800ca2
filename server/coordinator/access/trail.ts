import { limits } from '../../contract/limits.ts';
import { asMessage, DEFAULT_SPACE, graphPath } from '../../contract/names.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { RouteName, RouteRequest } from '../../contract/routes.ts';
import { shapeOfScript } from '../../gremlin/shape.ts';
import { messageOf } from '../../runtime/errors.ts';
import { isJsonObject } from '../../runtime/json.ts';
import type { Log } from '../../runtime/log.ts';
import { RateLimit } from '../../runtime/rate-limit.ts';
import { record, recordAhead, recordOutcome } from '../../store/access/audit.ts';
import type { NewEntry } from '../../store/access/audit.ts';
import type { Context } from '../context.ts';
import type { Caller } from './gate.ts';

export interface Attempt {
  name: RouteName;
  caller: Caller;
  params: unknown;
  query?: unknown;
  body?: unknown;
}

/** A body may hold secrets and users' data, so only fields that are known to hold neither are kept. */
const DETAILS = [
  'role',
  'expiresIn',
  'mode',
  'for',
  'template',
  'label',
  'engine',
  'settings',
  'prune',
  'goal',
  'index',
  'deadlineMs',
  'concurrency',
  'spareThread',
  'language',
  'everyReplica',
];
const FIELD_LENGTH = 300;

const fit = (words: string | undefined): string | null =>
  words ? asMessage(words.slice(0, FIELD_LENGTH)) : null;

function detailOf(fields: Record<string, unknown>, names = Object.keys(fields)): string[] {
  return names.flatMap((name) => {
    const value = fields[name];
    if (isJsonObject(value)) return detailOf(value);
    if (value === undefined) return [];
    return `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`;
  });
}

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

  #entryOf({ name, caller, params, query, body }: Attempt): NewEntry {
    const { cluster, ...rest } = (params ?? {}) as Record<string, string | undefined>;
    const fields = isJsonObject(body) ? body : {};
    const token = (name === 'createToken' ? fields : {}) as Record<string, string | undefined>;
    const alert = [...this.#context.ledger.clusters.values()]
      .map(({ alerts }) => alerts.get(rest.id ?? ''))
      .find(Boolean);
    const applied =
      name === 'applyGraphs' && (body as RouteRequest<typeof name>['body'] | undefined)?.graphs;
    const asked = (query ?? {}) as Record<string, string | undefined>;
    const graph = asked.name === undefined ? [] : [asked.space ?? DEFAULT_SPACE, asked.name];
    const shape =
      name === 'runQuery' &&
      typeof fields.text === 'string' &&
      /gremlin|cypher/.test(String(fields.language))
        ? [shapeOfScript(fields.text)]
        : [];
    const subject = alert
      ? alert.summary
      : applied
        ? applied.map(graphPath).join(', ')
        : [...graph, ...Object.values(rest)].join('/');
    return {
      actor: caller.actor,
      token: caller.grant?.token?.id ?? null,
      address: caller.address,
      action: name,
      cluster: fit(cluster ?? alert?.cluster ?? token.cluster),
      subject: fit(token.name ?? subject),
      detail: fit([...detailOf(fields, DETAILS), ...shape].join(' ')),
    };
  }
}

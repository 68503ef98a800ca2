import type { z } from 'zod';
import { coalesce } from '../../../runtime/coalesce.ts';
import { messageOf } from '../../../runtime/errors.ts';
import { EngineError } from '../../engine.ts';
import type { LogTerms } from '../../follow.ts';
import { logSettings, termsOf } from './terms.ts';
import type { LoggingServer } from './terms.ts';
import { script } from '../client/script.ts';
import type { KnownServer, Servers } from '../client/servers.ts';
import { isTested } from '../client/version.ts';

const READ_SETTINGS = script('log/settings');
const EVERY_MS = 4000;
const DEADLINE_MS = 10_000;

interface Known extends Pick<KnownServer, 'id' | 'version' | 'rank' | 'server'> {
  /** It stands while the server gives no other, so that a busy moment does not look like a mended setting. */
  answer?: z.infer<typeof logSettings> & { askedAt: number; answeredAt: number };
  asking?: Promise<void>;
  error?: string;
  /** The last question was put while it was live, and failed. */
  failedLive?: boolean;
}

const isLive = ({ rank }: Known): boolean => rank < 2;

/** It has yet to answer the first question since it became live. */
const isAwaited = (known: Known): boolean =>
  isLive(known) && known.asking !== undefined && !known.answer && !known.failedLive;

/** `offsetMs` is the reader's clock less this process's. */
function loggingOf(known: Known, graph: string, offsetMs: number): LoggingServer {
  const { id, version, answer } = known;
  if (version !== null && !isTested(version)) return { id, untested: version };
  if (!answer) {
    const failure = known.failedLive ? known.error : undefined;
    const silence = version === null ? 'Its version is not known.' : failure;
    return { id, silence: isLive(known) ? silence : undefined };
  }
  const { startedAt, now, askedAt, answeredAt, graphs } = answer;
  const skewMs = Math.max(askedAt + offsetMs - now, now - answeredAt - offsetMs);
  return { id, startedAt, skewMs, graph: graphs.find(({ name }) => name === graph) };
}

/** Keeps how each server logs each of its graphs, at one script a server however many graphs are followed. */
export class LogSettings {
  readonly #servers: Pick<Servers, 'all'>;
  readonly #signal: AbortSignal;
  readonly #refresh = coalesce(() => this.#askAll());
  #known = new Map<string, Known>();
  #askedAt = -Infinity;

  constructor(servers: Pick<Servers, 'all'>, signal: AbortSignal) {
    this.#servers = servers;
    this.#signal = signal;
  }

  async termsOf(graph: string, now: number): Promise<LogTerms> {
    const offsetMs = now - Date.now();
    const terms = (): LogTerms | undefined =>
      termsOf([...this.#known.values()].map((known) => loggingOf(known, graph, offsetMs)));
    if (performance.now() - this.#askedAt >= EVERY_MS || !terms()) await this.#refresh();
    // A live server that hangs is waited for once, and then only while no other has spoken of the graph.
    for (;;) {
      const found = terms();
      const known = [...this.#known.values()];
      if (found && !known.some(isAwaited)) return found;
      const asking = known.flatMap((one) => one.asking ?? []);
      if (!asking.length) {
        const error = known.find((one) => one.error)?.error ?? '';
        throw new EngineError(
          'unavailable',
          `No server that answers has the graph ${graph} open. ${error}`.trim(),
        );
      }
      await Promise.race(asking);
    }
  }

  /** Asks each server that is not being asked, and waits for none. */
  async #askAll(): Promise<void> {
    const all = await this.#servers.all();
    this.#askedAt = performance.now();
    this.#known = new Map(
      all.map((one) => [one.id, Object.assign(this.#known.get(one.id) ?? {}, one)]),
    );
    for (const known of this.#known.values()) {
      if (isTested(known.version))
        known.asking ??= this.#ask(known).finally(() => delete known.asking);
    }
  }

  async #ask(known: Known): Promise<void> {
    const [askedAt, live] = [Date.now(), isLive(known)];
    try {
      const options = { signal: this.#signal, deadlineMs: DEADLINE_MS };
      const answer = await known.server.run(READ_SETTINGS, null, logSettings, options);
      known.answer = { ...answer, askedAt, answeredAt: Date.now() };
      delete known.error;
    } catch (error) {
      known.error = messageOf(error);
      known.failedLive = live;
    }
  }
}

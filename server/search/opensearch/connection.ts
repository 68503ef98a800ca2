import type { Client } from '@opensearch-project/opensearch';
import { messageOf } from '../../runtime/errors.ts';
import { readJson } from '../../runtime/exact-json.ts';
import { isJsonObject } from '../../runtime/json.ts';
import { unlessAborted, withDeadline } from '../../runtime/pause.ts';
import { IndexMissingError, SearchUnavailableError } from '../backend.ts';

export interface OpenSearchSettings {
  urls: string[];
  credentials?: { username: string; password: string };
  /** Elasticsearch's, in the form that it calls `encoded`. */
  apiKey?: string;
  /** The certificates to trust in place of Node's own, as PEM. */
  ca?: string;
  /** The deadline of each request. */
  timeoutMs: number;
}

export interface Request {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  path: string;
  querystring?: Record<string, string>;
  body?: Record<string, unknown>;
  bulkBody?: Buffer;
}

export interface Failure {
  type?: string;
  reason?: string;
  caused_by?: Failure;
}

/** `failure` is there for every status from 300 up. */
export interface Answer<Body> {
  status: number;
  body: Partial<Body>;
  failure?: Failure;
}

/** Words for an operator. They never hold a request's headers, as the client's own errors do. */
export function describeFailure(status: number, { type, reason, caused_by }: Failure): string {
  const advice = status === 401 ? 'check the credentials' : undefined;
  const details = [type, reason, caused_by?.reason, advice].filter(Boolean);
  return [`OpenSearch answered ${status}`, ...details].join(': ').slice(0, 500);
}

export function errorOf(status: number, failure: Failure): Error {
  return failure.type === 'index_not_found_exception'
    ? new IndexMissingError('The index is not in OpenSearch.')
    : new SearchUnavailableError(describeFailure(status, failure));
}

/** The body's `key`. Anything between us and OpenSearch may answer 200 with something else. */
export function expect<Body, Key extends keyof Body & string>(
  { status, body, failure }: Answer<Body>,
  key: Key,
): NonNullable<Body[Key]> {
  if (failure) throw errorOf(status, failure);
  const value = body[key];
  if (!value) throw new SearchUnavailableError(`OpenSearch's answer lacks "${key}".`);
  return value;
}

export class Connection {
  readonly #settings: OpenSearchSettings;
  readonly #exactNumbers: boolean;
  readonly #closing = new AbortController();
  #client: Promise<Client> | undefined;

  /** With `exactNumbers`, an integer that a double cannot hold comes back as a bigint. */
  constructor(settings: OpenSearchSettings, { exactNumbers = false } = {}) {
    this.#exactNumbers = exactNumbers;
    this.#settings = settings;
  }

  /** Loaded on first use, so that processes without OpenSearch do not pay for it. */
  async #open(): Promise<Client> {
    const { Client, Serializer } = await import('@opensearch-project/opensearch');
    class ExactSerializer extends Serializer {
      override deserialize(json: string): unknown {
        return readJson(json);
      }
    }
    const { urls, credentials, apiKey, ca, timeoutMs } = this.#settings;
    return new Client({
      Serializer: this.#exactNumbers ? ExactSerializer : Serializer,
      nodes: urls,
      auth: credentials,
      headers: apiKey ? { authorization: `ApiKey ${apiKey}` } : {},
      ssl: { ca },
      requestTimeout: 2 * timeoutMs,
      // The caller repeats, with backoff and a newer document.
      maxRetries: 0,
      resurrectStrategy: 'optimistic',
    });
  }

  /** Gives whatever OpenSearch answers, and throws only when it does not. */
  async send<Body>(request: Request, signal = this.#closing.signal): Promise<Answer<Body>> {
    try {
      const { transport } = await (this.#client ??= this.#open());
      const answer = await withDeadline(this.#settings.timeoutMs, signal, (limit) => {
        limit.throwIfAborted();
        const call = transport.request({ ...request });
        return unlessAborted(call, limit, () => call.abort());
      });
      return answerOf(answer.statusCode ?? 0, answer.body);
    } catch (error) {
      if (error instanceof Error && error.name === 'ResponseError') {
        const { statusCode, body } = error as Error & { statusCode: number; body: unknown };
        return answerOf(statusCode, body);
      }
      // No `cause`: the client's errors carry the connection, with its credentials.
      throw new SearchUnavailableError(`OpenSearch did not answer: ${messageOf(error)}`);
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await (await this.#client)?.close();
  }
}

function answerOf<Body>(status: number, sent: unknown): Answer<Body> {
  const body = isJsonObject(sent) ? sent : {};
  const failure = isJsonObject(body.error) ? body.error : {};
  return { status, body: body as Partial<Body>, failure: status >= 300 ? failure : undefined };
}

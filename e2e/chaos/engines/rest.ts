// HugeGraph's REST routes, which the built-in server has too.
import { gunzipSync } from 'node:zlib';
import { request } from 'undici';
import { codeOf, messageOf } from '../../../server/runtime/errors.ts';
import { jsonObject } from '../../../server/runtime/json.ts';
import { CONFIRM_DROP } from '../../support/native.ts';
import { KEY } from '../engine.ts';
import type { Dialect } from '../engine.ts';
import type { Result } from '../history.ts';

const PATIENCE_MS = 15_000;

interface Sending {
  body?: unknown;
  headers?: object;
  saw?: (answer: any) => string[];
  patienceMs?: number;
}

/** A refusal changed nothing, and nor did a 503 that the gateway itself gave. Other errors promise nothing. */
export async function send(
  method: string,
  url: string,
  { body, headers, saw, patienceMs = PATIENCE_MS }: Sending,
): Promise<Result> {
  try {
    const response = await request(url, {
      method,
      headers: { 'content-type': 'application/json', ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
      signal: AbortSignal.timeout(patienceMs),
    });
    const status = response.statusCode;
    const bytes = Buffer.from(await response.body.arrayBuffer());
    // HugeGraph compresses some answers unasked.
    const answer =
      jsonObject(response.headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes) ?? {};
    if (status < 300) return { outcome: 'ok', saw: saw?.(answer) };
    const note = `${status} ${answer.message}`.slice(0, 300);
    const notSent = status === 503 && /^urn:graphwarden/.test(String(answer.exception));
    return {
      outcome: status < 500 || notSent ? 'failed' : 'unknown',
      refusal: /Graph '.*' does not exist|Could not rebind/.test(note)
        ? 'unknownGraph'
        : status === 400 && /Invalid property|Undefined (property key|vertex label)/.test(note)
          ? 'unknownProperty'
          : undefined,
      note,
    };
  } catch (error) {
    return {
      outcome: codeOf(error) === 'ECONNREFUSED' ? 'failed' : 'unknown',
      note: messageOf(error),
    };
  }
}

const keysOf = ({ vertices = [] }: any) => vertices.map(({ properties }: any) => properties[KEY]);

const okIf = (words: RegExp, result: Result): Result =>
  words.test(result.note ?? '') ? { outcome: 'ok' } : result;

interface Manner {
  headers?: object;
  /** How long a create or a drop may take. */
  changeMs?: number;
}

export function restDialect({ headers, changeMs: patienceMs }: Manner = {}): Dialect {
  const call = (method: string, url: string, graph: string, path: string, more: object = {}) =>
    send(method, `${url}/graphspaces/DEFAULT/graphs/${graph}${path}`, { headers, ...more });

  return {
    write: (url, graph, key, property) =>
      call('POST', url, graph, '/graph/vertices', {
        body: { label: 'item', properties: { [KEY]: key, [property]: key } },
        saw: (vertex: any) => keysOf({ vertices: [vertex] }),
      }),
    async list(url, graph) {
      const saw: string[] = [];
      for (let page: string | null = ''; page !== null;) {
        const path = `/graph/vertices?limit=5000&page=${encodeURIComponent(page)}`;
        const result = await call('GET', url, graph, path, {
          saw: (answer: any) => ((page = answer.page ?? null), keysOf(answer)),
        });
        if (result.outcome !== 'ok') return result;
        saw.push(...result.saw!);
      }
      return { outcome: 'ok', saw };
    },
    readSchema: (url, graph) =>
      call('GET', url, graph, '/schema/vertexlabels', {
        saw: ({ vertexlabels = [] }: any) => vertexlabels.flatMap((label: any) => label.properties),
      }),
    search: (url, graph, key) =>
      call('GET', url, graph, `/search/items?text=${key}`, { saw: keysOf }),
    edit(url, graph, id, key) {
      const body = { label: 'item', properties: { [KEY]: key } };
      const saw = (vertex: any) => [String(vertex.id)];
      if (!id) return call('POST', url, graph, '/graph/vertices', { body, saw });
      return key
        ? call('PUT', url, graph, `/graph/vertices/${id}?action=append`, { body })
        : call('DELETE', url, graph, `/graph/vertices/${id}`);
    },
    create: (url, graph) =>
      call('POST', url, graph, '', {
        body: { backend: 'hstore', serializer: 'binary', store: graph, nickname: graph },
        patienceMs,
      }),
    async addProperty(url, graph, property) {
      const key = { name: property, data_type: 'TEXT', cardinality: 'SINGLE', check_exist: false };
      const made = await call('POST', url, graph, '/schema/propertykeys', { body: key });
      if (made.outcome !== 'ok') return made;
      const label = { name: 'item', properties: [property], nullable_keys: [property] };
      return property === KEY
        ? call('POST', url, graph, '/schema/vertexlabels', {
            body: { ...label, id_strategy: 'AUTOMATIC', check_exist: false },
          })
        : call('PUT', url, graph, '/schema/vertexlabels/item?action=append', { body: label });
    },
    drop: async (url, graph) =>
      okIf(
        /^40[04] .*(does not|doesn't) exist/,
        await call('DELETE', url, graph, encodeURI(CONFIRM_DROP), { patienceMs }),
      ),
  };
}

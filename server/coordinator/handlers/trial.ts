/**
 * A browser cannot call a gateway, which refuses other origins. So the coordinator makes two fixed calls
 * for it, as any graph client would: to a registered gateway, with a pass in the caller's name.
 */
import { parse, stringify } from 'lossless-json';
import { NOTICE_HEADER } from '../../contract/api/answer-headers.ts';
import type { IndexView } from '../../contract/indexes/status.ts';
import { asMessage } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { ProblemCode } from '../../contract/api/problem.ts';
import type { trialRoutes } from '../../contract/routes/trial.ts';
import { own, propertyShape } from '../../contract/schema/schema.ts';
import type { PropertySchema } from '../../contract/schema/schema.ts';
import { messageOf } from '../../runtime/errors.ts';
import { isJsonObject } from '../../runtime/json.ts';
import { neverSent } from '../../runtime/never-sent.ts';
import { withDeadline } from '../../runtime/pause.ts';
import { withPass } from '../../store/access/passes.ts';
import type { Call, Handlers } from '../context.ts';
import { requireGraph, requireManaged } from '../rules/lookup.ts';
import { requireIndex } from './indexes.ts';

/** Longer than a direct write waits for its index, and shorter than the API's client waits. */
const DEADLINE_MS = 9000;
const MATCHES = 10;
/** More than that many elements of the greatest size. */
const ANSWER_BYTES = 16 << 20;
const WRITTEN_AS_TEXT = ['text', 'date', 'uuid', 'blob'];

interface Answer {
  body: Record<string, unknown>;
  headers: Headers;
}

function jsonIn(text: string): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

/** What is not JSON is sent as it was typed, and the server says what it wanted. */
function valueOf(typed: string, property: PropertySchema | undefined): unknown {
  const { type, cardinality } = propertyShape(property ?? 'text');
  return cardinality === 'single' && WRITTEN_AS_TEXT.includes(type)
    ? typed
    : (jsonIn(typed) ?? typed);
}

const asText = (value: unknown): string =>
  typeof value === 'string' ? value : (stringify(value) ?? '');

function problemOf(status: number): ProblemCode {
  if (status === 504) return 'timeout';
  return status === 429 || status >= 500 ? 'unavailable' : 'engine-refused';
}

/** Any agent's token can register a gateway, so its answer is not trusted to end. */
async function textOf({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > ANSWER_BYTES) throw new Error('its answer is too large');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

async function tryGateways(
  { ledger, signal }: Call,
  { cluster, space, name }: GraphName & { cluster: string },
  path: string,
  init: RequestInit,
): Promise<Answer> {
  let reason = 'none is live';
  for (const { id, url, presence } of [...ledger.state(cluster).gateways.values()]) {
    if (presence !== 'live') continue;
    const address = new URL(`/graphspaces/${space}/graphs/${name}/${path}`, url);
    let response: Response, body: unknown;
    try {
      [response, body] = await withDeadline(DEADLINE_MS, signal, async (deadline) => {
        const answer = await fetch(address, {
          ...init,
          redirect: 'error',
          signal: deadline,
        });
        return [answer, jsonIn(await textOf(answer))] as const;
      });
    } catch (error) {
      reason = `${id} did not answer: ${messageOf(error)}`;
      if (neverSent(error)) continue;
      const maybe = init.body ? ' The write may have been committed.' : '';
      throw new ProblemError('unavailable', `The gateway ${reason}.${maybe}`);
    }
    if (response.ok && isJsonObject(body)) return { body, headers: response.headers };
    const said = isJsonObject(body) ? asText(body.message) : '';
    throw new ProblemError(
      problemOf(response.status),
      asMessage(said || `The gateway ${id} answered ${response.status}.`),
    );
  }
  throw new ProblemError('unavailable', `This needs a gateway, and ${reason}.`);
}

function askGateway(
  call: Call,
  graph: GraphName & { cluster: string },
  path: string,
  init: RequestInit = {},
): Promise<Answer> {
  const token = call.caller.grant?.token?.id;
  if (token === undefined) return tryGateways(call, graph, path, init);
  return withPass(call.database, { token, cluster: graph.cluster }, (pass) => {
    const headers = new Headers(init.headers);
    headers.set('authorization', `Bearer ${pass}`);
    return tryGateways(call, graph, path, { ...init, headers });
  });
}

function mapValues<T, U>(
  record: Record<string, T>,
  change: (value: T, name: string) => U,
): Record<string, U> {
  return Object.fromEntries(
    Object.entries(record).map(([name, value]) => [name, change(value, name)]),
  );
}

/** The two calls are the built-in engine's. Another has its own language for both. */
function refuseEngineIndexes(indexes: IndexView[]): void {
  if (!indexes.some(({ backend }) => backend === 'engine')) return;
  throw new ProblemError(
    'engine-refused',
    "This graph's indexes are the engine's own. Write and search with the engine's clients, through the gateway.",
  );
}

export const trialHandlers: Handlers<typeof trialRoutes> = {
  async addVertex({ params, body: { label, properties } }, call) {
    const { schema, uid } = await call.ledger.decide(params.cluster, call.actor, (draft) => {
      requireManaged(draft);
      return requireGraph(draft.state, params);
    });
    refuseEngineIndexes(await call.indexes.read({ graph: uid }));
    const { body, headers } = await askGateway(call, params, 'graph/vertices', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: stringify({
        label,
        properties: mapValues(properties, (typed, name) =>
          valueOf(typed, own(schema?.properties, name)),
        ),
      }),
    });
    call.reply.code(201);
    return { id: asText(body.id), notice: headers.get(NOTICE_HEADER) };
  },

  async searchIndex({ params, query: { text } }, call) {
    const index = await requireIndex(call, params);
    refuseEngineIndexes([index]);
    const { name, on } = index;
    const query = new URLSearchParams({ ...(text ? { text } : {}), limit: String(MATCHES) });
    const path = `search/${encodeURIComponent(name)}?${query.toString()}`;
    const { body } = await askGateway(call, params, path);
    const found: unknown = body[on];
    return {
      matches: (Array.isArray(found) ? found : []).filter(isJsonObject).map((element) => ({
        id: asText(element.id),
        label: asText(element.label),
        properties: isJsonObject(element.properties) ? mapValues(element.properties, asText) : {},
      })),
      more: typeof body.page === 'string',
    };
  },
};

// The two fixed calls with which the dashboard tries an index out.
import { parse, stringify } from 'lossless-json';
import { NOTICE_HEADER } from '../../contract/api/answer-headers.ts';
import type { IndexView } from '../../contract/indexes/status.ts';
import { asMessage } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { isProblem, ProblemError } from '../../contract/api/problem.ts';
import type { ProblemCode } from '../../contract/api/problem.ts';
import type { trialRoutes } from '../../contract/routes/trial.ts';
import { own, propertyShape } from '../../contract/schema/schema.ts';
import type { PropertySchema } from '../../contract/schema/schema.ts';
import { messageOf } from '../../runtime/errors.ts';
import { isJsonObject } from '../../runtime/json.ts';
import { withDeadline } from '../../runtime/pause.ts';
import { readText } from '../../runtime/read-text.ts';
import type { Call, Handlers } from '../context.ts';
import { atGateway, withCallersPass } from '../queries/as-client.ts';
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

function askGateway(
  call: Call,
  { cluster, space, name }: GraphName & { cluster: string },
  path: string,
  init: RequestInit = {},
): Promise<Answer> {
  async function ask(
    gateway: string,
    pass: string | undefined,
    signal: AbortSignal,
  ): Promise<Answer> {
    const headers = new Headers(init.headers);
    if (pass) headers.set('authorization', `Bearer ${pass}`);
    const address = new URL(`/graphspaces/${space}/graphs/${name}/${path}`, gateway);
    const response = await fetch(address, { ...init, headers, redirect: 'error', signal });
    const body = jsonIn(await readText(response, ANSWER_BYTES));
    if (response.ok && isJsonObject(body)) return { body, headers: response.headers };
    const said = isJsonObject(body) ? asText(body.message) : '';
    throw new ProblemError(
      problemOf(response.status),
      asMessage(said || `The gateway answered ${response.status}.`),
    );
  }
  return withCallersPass(call, cluster, (pass) =>
    atGateway(call, cluster, (gateway) =>
      withDeadline(DEADLINE_MS, call.signal, (signal) => ask(gateway, pass, signal)),
    ).catch((error: unknown) => {
      if (isProblem(error)) throw error;
      const maybe = init.body ? ' The write may have been committed.' : '';
      throw new ProblemError(
        'unavailable',
        `The gateway did not answer: ${messageOf(error).replace(/\.$/, '')}.${maybe}`,
      );
    }),
  );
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

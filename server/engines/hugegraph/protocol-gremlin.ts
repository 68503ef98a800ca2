import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { isJsonObject, jsonObject } from '../../runtime/json.ts';
import type { Classified, ClientRequest, Dialect, Reply } from '../protocol.ts';
import type { Path } from './protocol-path.ts';
import { badRequest, errorReply, jsonReply, unlessJson } from './protocol-replies.ts';

const MOST_GRAPHS = 16;
const ALIAS = /^(?:__g_)?(\w+)-([\w.-]+)$/;
const OPENS_SCHEMA = /\bschema\s*\(\s*\)/;
const CHANGES_SCHEMA = /\.\s*(create|append|eliminate|remove|rebuild)\s*\(\s*\)/;

// The classes of error whose status REST /gremlin changes.
const FORBIDDEN = /^(java\.lang\.SecurityException|jakarta\.ws\.rs\.ForbiddenException)$/;
const CALLERS_FAULT =
  /^(java\.lang\.IllegalArgumentException|java\.util\.concurrent\.TimeoutException|groovy\.lang\.|org\.codehaus\.|org\.apache\.hugegraph\.)/;

function text(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

function translate({ status, body }: Reply): Reply {
  if (status === 401) {
    const exception = 'class jakarta.ws.rs.NotAuthorizedException';
    const reply = errorReply(401, exception, 'Authentication failed');
    reply.headers['www-authenticate'] = 'Incorrect username or password';
    return reply;
  }
  const error = jsonObject(body) ?? { message: body.toString() };
  const exception = text(error['Exception-Class']);
  const callersFault = CALLERS_FAULT.test(exception) ? 400 : status;
  return jsonReply(FORBIDDEN.test(exception) ? 403 : callersFault, {
    exception,
    message: text(error.message),
    cause: Array.isArray(error.exceptions) ? `[${error.exceptions.map(text).join(', ')}]` : '',
    trace: typeof error.stackTrace === 'string' ? error.stackTrace.split('\n') : undefined,
  });
}

/** Makes the Gremlin port look like REST /gremlin, whose pooled connections can cross answers. */
export const gremlinDialect: Dialect = {
  requestHeaders: ({ authorization }) => [
    ...['content-type', 'application/json', 'accept', 'application/json'],
    ...(authorization === undefined ? [] : ['authorization', authorization]),
  ],
  responseHeaders: { 'content-type': 'application/json;charset=UTF-8' },
  translate,
  unbound({ status, body }) {
    // A script can throw the same words, but its error then names a class.
    const error = status === 400 ? jsonObject(body) : undefined;
    return !error?.['Exception-Class'] && text(error?.message).startsWith('Could not rebind [');
  },
};

function fromQuery(query: string): { script: unknown; aliases: unknown[] } {
  const parameters = new URLSearchParams(query);
  const aliases = [...parameters].filter(([name]) => name.startsWith('aliases.'));
  return { script: parameters.get('gremlin'), aliases: aliases.map(([, value]) => value) };
}

function fromBody(body: Buffer): { script: unknown; aliases: unknown[] } {
  const { gremlin, aliases } = jsonObject(body) ?? {};
  return { script: gremlin, aliases: isJsonObject(aliases) ? Object.values(aliases) : [] };
}

function graphsOf(aliases: unknown[]): GraphName[] {
  const graphs = new Map<string, GraphName>();
  for (const alias of aliases) {
    const [, space, name] = ALIAS.exec(text(alias)) ?? [];
    if (space && name) graphs.set(graphPath({ space, name }), { space, name });
  }
  return [...graphs.values()];
}

/** Whatever is not understood here goes to the port too, which refuses it in its own words. */
export function classifyGremlin({ method, headers, body }: ClientRequest, path: Path): Classified {
  if (method !== 'GET' && method !== 'POST') {
    const exception = 'class jakarta.ws.rs.NotAllowedException';
    const reply = errorReply(405, exception, 'HTTP 405 Method Not Allowed');
    reply.headers.allow = 'GET, POST';
    return { kind: 'refused', reply };
  }
  const notJson = method === 'POST' && unlessJson(headers['content-type']);
  if (notJson) return notJson;
  if (method === 'POST' && !body) return { kind: 'needsBody' };

  const { script, aliases } = body && method === 'POST' ? fromBody(body) : fromQuery(path.query);
  const graphs = graphsOf(aliases);
  if (graphs.length > MOST_GRAPHS) {
    return badRequest(`aliases: must name at most ${MOST_GRAPHS} graphs`);
  }
  const target = method === 'GET' ? `/?${path.query}` : '/';
  const sending = { graphs, port: 'gremlin', target, dialect: gremlinDialect } as const;
  const graph = graphs.length === 1 ? graphs[0] : undefined;
  return graph && OPENS_SCHEMA.test(text(script)) && CHANGES_SCHEMA.test(text(script))
    ? { kind: 'schema', graph, provisioner: true, ...sending }
    : { kind: 'script', read: false, provisioner: false, ...sending };
}

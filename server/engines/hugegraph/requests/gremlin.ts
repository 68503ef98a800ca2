import { graphPath } from '../../../contract/names.ts';
import type { GraphName } from '../../../contract/names.ts';
import type { Query } from '../../../gremlin/aliases.ts';
import { queryOfBody, queryOfParameters } from '../../../gremlin/http-query.ts';
import { jsonObject } from '../../../runtime/json.ts';
import { jsonReply } from '../../json-reply.ts';
import { MOST_GRAPHS } from '../../protocol.ts';
import type {
  Aim,
  Classified,
  ClientRequest,
  Dialect,
  Reply,
  SocketProtocol,
} from '../../protocol.ts';
import type { Path } from './path.ts';
import { badRequest, errorReply, unlessJson } from './replies.ts';

const ALIAS = /^(?:__g_)?(\w+)-([\w.-]+)$/;
const OPENS_SCHEMA = /\bschema\s*\(\s*\)/;
const CHANGES_SCHEMA = /\.\s*(create|append|eliminate|remove|rebuild)\s*\(\s*\)/;
const ADDS_VERTICES = /\b(addV|addVertex|mergeV)\b/;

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

function graphOf(target: string): GraphName | undefined {
  const [, space, name] = ALIAS.exec(target) ?? [];
  return space && name ? { space, name } : undefined;
}

/** A graph's name holds a hyphen, so a script can reach it only by an alias. */
function aim({ script, aliases }: Query): Aim {
  const byPath = new Map<string, GraphName>();
  for (const target of aliases.values()) {
    const graph = graphOf(target);
    if (graph) byPath.set(graphPath(graph), graph);
  }
  const graphs = [...byPath.values()];
  const changes =
    graphs.length === 1 && [OPENS_SCHEMA, CHANGES_SCHEMA].every((sign) => sign.test(script ?? ''));
  // Bytecode is not read, so any may.
  const drawsIds = script === undefined || ADDS_VERTICES.test(script);
  return { graphs, unlisted: [], changes: changes ? graphs[0] : undefined, drawsIds };
}

export const gremlinSocket: SocketProtocol = {
  path: '/gremlin',
  // It keeps the user with the network thread, where the next to sign in, such as an agent, replaces it.
  forgetsUser: true,
  aim,
  aliasOf({ aliases }, { space, name }) {
    const given = [...aliases].find(([, target]) => {
      const graph = graphOf(target);
      return graph?.space === space && graph.name === name;
    });
    return given ?? ['g', `__g_${space}-${name}`];
  },
};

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

  const query = body && method === 'POST' ? queryOfBody(body) : queryOfParameters(path.query);
  const { graphs, changes, drawsIds } = aim(query);
  if (graphs.length > MOST_GRAPHS) {
    return badRequest(`aliases: must name at most ${MOST_GRAPHS} graphs`);
  }
  const target = method === 'GET' ? `/?${path.query}` : '/';
  const sending = { graphs, port: 'gremlin', target, dialect: gremlinDialect } as const;
  return changes
    ? { kind: 'schema', graph: changes, provisioner: true, ...sending }
    : { kind: 'script', read: false, provisioner: false, drawsIds, ...sending };
}

import { stringify } from 'lossless-json';
import { DEFAULT_SPACE, graphName, graphPath } from '../../../contract/names.ts';
import type { GraphName } from '../../../contract/names.ts';
import type { Query } from '../../../gremlin/aliases.ts';
import { forGremlinPort, needsGremlinPort } from '../client/basic.ts';
import { lateScript } from './late-writes.ts';
import { overRest } from './over-rest.ts';
import {
  queryOfBody,
  queryOfParameters,
  requestOfBody,
  requestOfParameters,
} from '../../../gremlin/http-query.ts';
import { jsonObject } from '../../../runtime/json.ts';
import type { JsonObject } from '../../../runtime/json.ts';
import { jsonReply } from '../../json-reply.ts';
import { MOST_GRAPHS } from '../../protocol.ts';
import type {
  Aim,
  Classified,
  ClientRequest,
  Listed,
  Reply,
  SocketProtocol,
  Translation,
} from '../../protocol.ts';
import type { Path } from './path.ts';
import { badRequest, errorReply, unlessJson } from './replies.ts';
import { bindingName } from '../words.ts';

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
export const gremlinTranslation: Translation = {
  requestHeaders: ({ authorization }) => [
    ...['content-type', 'application/json', 'accept', 'application/json'],
    ...(authorization === undefined ? [] : ['authorization', forGremlinPort(authorization)]),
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
  return { graphs, unlisted: [], changes: changes ? graphs[0] : undefined };
}

/** The makers' Java client names a graph without its space. A bare name may also be a binding of the server's own. */
function inDefaultSpace(aliases: Query['aliases'], listed: Listed): Query['aliases'] {
  const targets = new Set(aliases.values());
  const full = (target: string): string => {
    const name = target.replace(/^__g_/, '');
    const isGraph =
      !ALIAS.test(target) &&
      graphName.safeParse(name).success &&
      (targets.has(`__g_${name}`) || listed({ space: DEFAULT_SPACE, name }));
    return isGraph ? `${target.slice(0, -name.length)}${DEFAULT_SPACE}-${name}` : target;
  };
  return new Map([...aliases].map(([alias, target]) => [alias, full(target)]));
}

/** A schema change waits for tasks, so its time says nothing of the stores. */
function distrust(query: Query, tookMs: number): string | undefined {
  const reason = lateScript('gremlin', query.script ?? query.steps ?? '', tookMs);
  return reason && !aim(query).changes ? reason : undefined;
}

export const gremlinSocket: SocketProtocol = {
  path: '/gremlin',
  // It keeps the user with the network thread, where the next to sign in, such as an agent, replaces it.
  forgetsUser: true,
  aim,
  distrust,
  aliasOf({ aliases }, { space, name }) {
    const given = [...aliases].find(([, target]) => {
      const graph = graphOf(target);
      return graph?.space === space && graph.name === name;
    });
    return given ?? ['g', `__g_${bindingName({ space, name })}`];
  },
};

/** Whatever is not understood here goes to the port too, which refuses it in its own words. */
export function classifyGremlin(
  { method, headers, body }: ClientRequest,
  path: Path,
  listed: Listed,
): Classified {
  if (method !== 'GET' && method !== 'POST') {
    const exception = 'class jakarta.ws.rs.NotAllowedException';
    const reply = errorReply(405, exception, 'HTTP 405 Method Not Allowed');
    reply.headers.allow = 'GET, POST';
    return { kind: 'refused', reply };
  }
  const notJson = method === 'POST' && unlessJson(headers['content-type']);
  if (notJson) return notJson;
  if (method === 'POST' && !body) return { kind: 'needsBody' };

  const posted = method === 'POST' ? body : undefined;
  const query = posted ? queryOfBody(posted) : queryOfParameters(path.query);
  const aliases = inDefaultSpace(query.aliases, listed);
  const { graphs, changes } = aim({ ...query, aliases });
  if (graphs.length > MOST_GRAPHS) {
    return badRequest(`aliases: must name at most ${MOST_GRAPHS} graphs`);
  }

  const request = (): JsonObject =>
    posted ? requestOfBody(posted) : requestOfParameters(path.query);
  const renamed = [...aliases].some(([alias, target]) => query.aliases.get(alias) !== target);
  const call = renamed
    ? {
        method: 'POST',
        target: '/',
        body: Buffer.from(stringify({ ...request(), aliases: Object.fromEntries(aliases) }) ?? ''),
      }
    : { target: posted ? '/' : `/?${path.query}` };
  const needsPort = needsGremlinPort(headers.authorization);
  const sending = {
    graphs,
    query,
    port: 'gremlin',
    ...call,
    translation: gremlinTranslation,
    distrust: (tookMs: number) => distrust(query, tookMs),
    overRest: (somePort: boolean) =>
      needsPort && somePort ? {} : overRest(request(), aliases, needsPort),
  } as const;
  return changes
    ? { kind: 'schema', graph: changes, provisioner: true, ...sending }
    : { kind: 'script', read: false, provisioner: false, takesThread: true, ...sending };
}

import type { GraphName } from '../../contract/names.ts';
import { saysUnbound, unboundWords } from '../../gremlin/aliases.ts';
import type { Query } from '../../gremlin/aliases.ts';
import { queryOfBody, queryOfParameters } from '../../gremlin/http-query.ts';
import { jsonObject } from '../../runtime/json.ts';
import { complaint, jsonReply } from '../json-reply.ts';
import { MOST_GRAPHS } from '../protocol.ts';
import type {
  Classified,
  ClientRequest,
  Listed,
  Protocol,
  Reply,
  Translation,
} from '../protocol.ts';
import { groovy } from './client/script.ts';
import { aim, graphOf } from './request-names.ts';

function unbound({ status, body }: Reply): boolean {
  // A script can throw the same words, but its error has another status and names a class.
  const error = status === 400 ? jsonObject(body) : undefined;
  return typeof error?.message === 'string' && saysUnbound(error.message);
}

/** Clients call the Gremlin port itself, so nothing needs translating. */
const translation: Translation = { responseHeaders: {}, translate: (error) => error, unbound };

function aliasOf({ aliases }: Query, { name }: GraphName): [alias: string, target: string] {
  const stands = (target: string): boolean =>
    graphOf(target, (graph) => graph.name === name).name === name;
  return [...aliases].find(([, target]) => stands(target)) ?? ['g', `${name}_traversal`];
}

function badRequest(message: string): Classified {
  return { kind: 'refused', reply: jsonReply(400, { message }) };
}

/** Gremlin Server takes a script at any path. What is not understood here, it refuses in its own words. */
function classify({ method, target, headers, body }: ClientRequest, listed: Listed): Classified {
  if (!target.startsWith('/') || /[^!-\xff]/.test(target))
    return badRequest('path: must start with a slash, and hold no space or control character');
  if (method === 'POST' && !body) return { kind: 'needsBody' };
  const query =
    body && method === 'POST'
      ? queryOfBody(body, headers['content-type'])
      : queryOfParameters(/^[^#?]*\?(.*)/s.exec(target)?.[1] ?? '');

  const { graphs, unlisted, changes, delegates, refusal } = aim(query, listed);
  if (refusal) return badRequest(refusal);
  if (graphs.length + unlisted.length > MOST_GRAPHS)
    return badRequest(`A request may name at most ${MOST_GRAPHS} graphs.`);
  const sending = { graphs, unlisted, query, port: 'gremlin', target, translation } as const;
  const runs = method === 'GET' || method === 'POST';
  if (delegates && runs)
    return { kind: 'script', read: false, provisioner: false, ...sending, delegates };
  return changes && runs
    ? { kind: 'schema', graph: changes, provisioner: true, ...sending }
    : { kind: 'script', read: false, provisioner: false, takesThread: runs, ...sending };
}

export const janusgraphProtocol: Protocol = {
  coordinated: false,
  // A server that takes only WebSockets answers at this path, and at no other.
  ping: '/gremlin',
  socket: { path: '/gremlin', forgetsUser: false, endSession: groovy('end-session'), aim, aliasOf },
  classify,
  shapeOf: ({ method }) => method,
  refuse: ({ status, type, detail }) =>
    jsonReply(status, { message: detail, 'Exception-Class': type }),
  missing({ query }, graph) {
    const [alias, target] = query ? aliasOf(query, graph) : ['g', graph.name];
    return jsonReply(400, { message: unboundWords('http', alias, target) });
  },
  lacks: (reply, { name }) => unbound(reply) && complaint(reply).includes(`[${name}]`),
  taken: ({ name }) =>
    jsonReply(500, { message: `Configuration for graph "${name}" already exists` }),
  check: ({ name }) => `/gremlin?gremlin=0&aliases.graph=${encodeURIComponent(name)}`,
  readCheck(reply) {
    if (reply.status === 200) return 'exists';
    return unbound(reply) ? 'absent' : 'rejected';
  },
  outcome(_route, reply) {
    if (reply.status < 300) return 'applied';
    return reply.status === 401 || unbound(reply) ? 'notRun' : 'refused';
  },
  complaint,
  taskOf: () => undefined,
  readTask: () => 'ended',
};

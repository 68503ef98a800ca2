import { z } from 'zod';
import { graphName, newGraphName, spaceName } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { badInput, fieldErrors } from '../../contract/api/problem.ts';
import { graphConfig } from '../../contract/schema/spec.ts';
import { jsonObject } from '../../runtime/json.ts';
import { complaint } from '../json-reply.ts';
import type { Classified, ClientRequest, Listed, Protocol } from '../protocol.ts';
import { withCreateDefaults } from './graphs/graph-config.ts';
import { classifyGremlin, gremlinSocket } from './requests/gremlin.ts';
import { lateScript, lateWrite } from './requests/late-writes.ts';
import { graphTarget, readPath } from './requests/path.ts';
import type { Path } from './requests/path.ts';
import * as replies from './requests/replies.ts';
import { changeRoute, classifyRest, plainRoute } from './requests/rest.ts';
import { cypherOf, shapeOf } from './requests/shape.ts';
import { CONFIRM_DROP } from './words.ts';

/** Each server keeps its own, so they are set as a schema is. */
const MODES = new Set(['mode', 'graph_read_mode']);

/** Servers after 1.7.0 have lists at these places, where a graph's name would be. */
const LISTS = new Set(['profile', 'default']);

/** The areas whose writes are one commit to the stores. */
const STORED = new Set(['graph', 'variables']);

const create = z.object({
  graphspace: spaceName,
  name: newGraphName,
  clone_graph_name: graphName.optional(),
  body: graphConfig,
});

function readProperties(text: string): Record<string, string> {
  const lines = text.matchAll(/^\s*([^#!\s=:][^\s=:]*)[ \t]*[=:][ \t]*(.*?)[ \t]*$/gm);
  return Object.fromEntries([...lines].map(([, key = '', value = '']) => [key, value]));
}

function classifyCreate(request: ClientRequest, graph: GraphName, path: Path): Classified {
  // The makers' client sends settings as text, which servers after 1.7.0 take.
  const type = request.headers['content-type'];
  const plain = /^\s*text\/plain\s*(;|$)/i.test(type ?? '');
  const notJson = !plain && replies.unlessJson(type);
  if (notJson) return notJson;
  if (!request.body) return { kind: 'needsBody' };
  const body =
    jsonObject(request.body) ?? (plain ? readProperties(request.body.toString()) : undefined);
  if (!body) return replies.badRequest('body: must be a JSON object of settings');
  const { data, error } = create.safeParse({
    graphspace: graph.space,
    name: graph.name,
    clone_graph_name: new URLSearchParams(path.query).get('clone_graph_name') || undefined,
    body,
  });
  if (error) return replies.badRequest(badInput(fieldErrors(error, 'body')).message);

  const source = data.clone_graph_name;
  return {
    ...changeRoute('create', graph, path),
    // A server clones only a graph that it has open.
    graphs: source ? [{ space: graph.space, name: source }] : [],
    target: graphTarget(graph) + (source ? `?clone_graph_name=${source}` : ''),
    body: Buffer.from(JSON.stringify(withCreateDefaults(graph.name, data.body))),
    contentType: 'application/json',
    config: data.body,
  };
}

function classify(request: ClientRequest, listed: Listed): Classified {
  const path = readPath(request.target);
  if (typeof path === 'string') return replies.badRequest(`path: ${path}`);
  if (path.root === 'gremlin') return classifyGremlin(request, path, listed);
  if (path.area === 'cypher' && request.method === 'POST' && !request.body)
    return { kind: 'needsBody' };
  const space =
    request.method === 'DELETE'
      ? /^\/graphspaces\/([^/?]+)\/?(\?|$)/.exec(path.target)?.[1]
      : undefined;
  // The server drops each graph whose space and name begin with that of the space.
  if (space)
    return {
      ...plainRoute('other', request.method, path, true),
      drops: { space, takes: (graph) => graph.space.startsWith(space) },
    };
  if (
    path.graph &&
    LISTS.has(path.graph.name) &&
    !path.area &&
    request.method === 'GET' &&
    !listed(path.graph)
  )
    return plainRoute('other', request.method, path);
  if (path.graph && request.method === 'PUT' && MODES.has(path.area ?? ''))
    return changeRoute('schema', path.graph, path);
  if (path.graph && path.area === undefined) {
    if (request.method === 'POST') return classifyCreate(request, path.graph, path);
    if (request.method === 'DELETE') {
      // A drop that the engine is sure to refuse must not take the graph off routing first.
      return new URLSearchParams(path.query).get('confirm_message') === CONFIRM_DROP
        ? changeRoute('drop', path.graph, path)
        : replies.badRequest(`Please take the message: ${CONFIRM_DROP}`);
    }
  }
  const route = classifyRest(request.method, path);
  if (path.area === 'cypher')
    return {
      ...route,
      distrust: (tookMs) => lateScript('cypher', cypherOf(request, path), tookMs),
    };
  const commits = route.kind === 'data' && !route.read && STORED.has(path.area ?? '');
  return commits ? { ...route, distrust: lateWrite } : route;
}

export const hugegraphProtocol: Protocol = {
  coordinated: false,
  ping: '/versions',
  socket: gremlinSocket,
  classify,
  shapeOf,
  refuse: replies.refuse,
  missing: replies.missing,
  lacks: replies.lacks,
  taken: replies.taken,
  // `conf` is the one read that asks for the same role as a create and a drop.
  check: (graph, right) => graphTarget(graph) + (right === 'manage' ? '/conf' : ''),
  readCheck: replies.readCheck,
  outcome: replies.outcome,
  complaint,
  taskOf({ graph }, { status, body }) {
    // A property key answers 202 with the task 0 when there is nothing to wait for.
    const id = status === 202 ? jsonObject(body)?.task_id : undefined;
    return typeof id === 'number' && id > 0 ? `${graphTarget(graph)}/tasks/${id}` : undefined;
  },
  readTask: replies.readTask,
};

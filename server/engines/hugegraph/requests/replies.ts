import { randomUUID } from 'node:crypto';
import type { GraphName } from '../../../contract/names.ts';
import type { Problem } from '../../../contract/api/problem.ts';
import { unboundWords } from '../../../gremlin/aliases.ts';
import { jsonObject } from '../../../runtime/json.ts';
import { jsonReply } from '../../json-reply.ts';
import type { ChangeRoute, Classified, Reply, Route } from '../../protocol.ts';
import { bindingName, ENDED_TASKS } from '../words.ts';

const ILLEGAL_ARGUMENT = 'class java.lang.IllegalArgumentException';
const EXISTED = 'class org.apache.hugegraph.exception.ExistedException';
const NOT_FOUND = 'class org.apache.hugegraph.exception.NotFoundException';

export function errorReply(status: number, exception: string, message: string): Reply {
  return jsonReply(status, { exception, message, cause: '' });
}

export function badRequest(message: string): Classified {
  return { kind: 'refused', reply: errorReply(400, ILLEGAL_ARGUMENT, message) };
}

/** The refusal of a body that is not declared as JSON. */
export function unlessJson(contentType = ''): Classified | undefined {
  if (/^\s*application\/json\s*(;|$)/i.test(contentType)) return undefined;
  const message = 'HTTP 415 Unsupported Media Type: send Content-Type application/json';
  const reply = errorReply(415, 'class jakarta.ws.rs.NotSupportedException', message);
  return { kind: 'refused', reply };
}

export function refuse({ status, type, detail }: Problem): Reply {
  return errorReply(status, type, detail);
}

/** Clients match on these words: Hubble looks for `Could not rebind [g]`. */
export function missing(route: Route, { space, name }: GraphName): Reply {
  const alias = `__g_${bindingName({ space, name })}`;
  if (route.translation) return errorReply(400, '', unboundWords('http', 'g', alias));
  if (route.kind === 'script') {
    const message = `org.apache.tinkerpop.gremlin.driver.exception.ResponseException: Traversable alias '${alias}' not found`;
    return jsonReply(200, {
      requestId: randomUUID(),
      status: { message, code: 400, attributes: {} },
      result: { data: null, meta: {} },
    });
  }
  return route.kind === 'drop'
    ? errorReply(400, ILLEGAL_ARGUMENT, `The graph '${name}' doesn't exist`)
    : errorReply(404, NOT_FOUND, `Graph '${name}' does not exist`);
}

export function lacks({ status, body }: Reply, { name }: GraphName): boolean {
  return status === 404 && jsonObject(body)?.message === `Graph '${name}' does not exist`;
}

export function taken(graph: GraphName): Reply {
  return errorReply(400, EXISTED, `The graph '${bindingName(graph)}' has existed`);
}

export function readCheck({ status }: Reply): 'exists' | 'absent' | 'rejected' {
  // 415 is how a graph that no local file holds declines to show its configuration.
  if (status === 200 || status === 415) return 'exists';
  return status === 404 ? 'absent' : 'rejected';
}

export function outcome(route: ChangeRoute, reply: Reply): 'applied' | 'notRun' | 'refused' {
  if (reply.status < 300) return 'applied';
  if (reply.status === 401) return 'notRun';
  // A script can be forbidden halfway through.
  if (route.translation) return 'refused';
  if ([403, 405, 415].includes(reply.status)) return 'notRun';
  const nameTaken = route.kind === 'create' && jsonObject(reply.body)?.exception === EXISTED;
  return nameTaken ? 'notRun' : 'refused';
}

export function readTask({ status, body }: Reply): 'running' | 'ended' | 'hidden' {
  if (status === 401 || status === 403) return 'hidden';
  if (status >= 500) return 'running';
  // A task that has been deleted is unknown.
  if (status >= 400) return 'ended';
  return ENDED_TASKS.has(String(jsonObject(body)?.task_status)) ? 'ended' : 'running';
}

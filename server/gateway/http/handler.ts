import type { IncomingMessage, ServerResponse } from 'node:http';
import { REPLICA_HEADER } from '../../contract/api/answer-headers.ts';
import type { GraphName } from '../../contract/names.ts';
import { isProblem, ProblemError } from '../../contract/api/problem.ts';
import type {
  Classified,
  Delegation,
  Listed,
  PlainRoute,
  Reply,
  Route,
} from '../../engines/protocol.ts';
import { isGroovy, scriptWithDeadline } from '../../gremlin/deadline.ts';
import { guardRequest } from '../../runtime/guard.ts';
import { jsonObject } from '../../runtime/json.ts';
import { bounds } from '../bounds.ts';
import { delegate } from '../changes/delegate.ts';
import { digestOf, shapeOfQuery } from '../queries/digest.ts';
import { Caller, Refusal } from './caller.ts';
import type { Changes } from '../changes/http.ts';
import type { FollowedTasks } from '../changes/tasks.ts';
import type { Context } from '../context.ts';
import type { Forwarder } from './forwarder.ts';
import type { Measure } from '../metrics/metrics.ts';
import { asksForSocket } from '../sockets/sockets.ts';
import { Uploads } from './uploads.ts';

/** Resolves when the request has been answered, or its caller has gone. */
export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

export interface HandlerParts {
  forwarder: Forwarder;
  changes: Changes;
  tasks: FollowedTasks;
  measure: Measure;
  allowedHosts: readonly string[];
}

const NO_WEBSOCKET = new ProblemError('bad-input', 'This engine takes no WebSocket connections.', {
  status: 501,
});

/** Takes each request from its guards to its answer. */
export function createHandler(
  context: Context,
  { forwarder, changes, tasks, measure, allowedHosts }: HandlerParts,
): Handler {
  const { protocol, mirror, router, requests, log } = context;
  const uploads = new Uploads();
  const listed: Listed = (graph) => mirror.state.graphNamed(graph) !== undefined;

  function classify({ request, method, body }: Caller): Classified {
    const { headers, url: target = '' } = request;
    const forbidden = guardRequest(headers, allowedHosts);
    if (forbidden) throw new ProblemError('forbidden', forbidden);
    // Any other offer, such as h2c, may be ignored.
    if (!protocol.socket && asksForSocket(request)) throw NO_WEBSOCKET;
    const route = protocol.classify({ method, target, headers, body }, listed);
    if ('port' in route && headers[REPLICA_HEADER]) route.replica = String(headers[REPLICA_HEADER]);
    return 'overRest' in route && !router.hasGremlinPorts
      ? { ...route, ...route.overRest?.(router.pick(route) !== undefined) }
      : route;
  }

  /** Gives the route to serve, which tells the engine of the deadline if it can be told. */
  function guard(caller: Caller, route: Route): Route {
    const { open, method, body, request } = caller;
    const { query, takesThread = false } = route;
    const asked = { method, target: request.url ?? '', headers: request.headers, body };
    Object.assign(open, digestOf(query ? shapeOfQuery(query) : protocol.shapeOf(asked)));
    const isChange = 'graph' in route || !!route.delegates || !!route.drops;
    const script = query?.script ?? '';
    requests.guard(open, 'graph' in route ? [route.graph] : route.graphs, {
      isChange,
      takesThread,
      script,
    });
    if (open.deadlineMs === null || open.enforced || !query || !isGroovy(query)) return route;
    caller.swapScript(script, scriptWithDeadline(script, open.deadlineMs));
    const next = classify(caller);
    open.enforced = 'port' in next && next.query?.script !== script;
    return 'port' in next ? next : route;
  }

  function whole(caller: Caller, route: PlainRoute, need = route): Promise<Reply> {
    const repeatable = route.read && !caller.streams;
    return forwarder.fetch(caller, route, { need, call: caller.call(route), repeatable });
  }

  /** The status matters most when no replica is ready, so any replica may then vouch for the caller. */
  async function describe(caller: Caller, route: PlainRoute, name: GraphName): Promise<Reply> {
    const published = (): boolean => mirror.state.graphNamed(name)?.phase === 'published';
    await forwarder.holdUntil(caller, route, route, published);
    const reply = await whole(caller, route, router.pick(route) ? route : { ...route, graphs: [] });
    const graph = mirror.state.graphNamed(name);
    const described = jsonObject(reply.body);
    if (!graph || !described || reply.status === 401 || reply.status === 403) return reply;
    const body = JSON.stringify({ ...described, status: mirror.state.statusOf(graph) });
    return { ...reply, body: Buffer.from(body) };
  }

  /** A caller who reads that a schema task has ended may rely on its effect at once. */
  async function readTasks(caller: Caller, route: PlainRoute, name: GraphName): Promise<void> {
    if (!(await tasks.follows(name))) return forwarder.relay(caller, route);
    const reply = await whole(caller, route);
    if (reply.status < 300) await tasks.catchUp(name);
    caller.answer(reply);
  }

  async function serveDelegated(
    caller: Caller,
    route: PlainRoute,
    delegation: Delegation,
  ): Promise<void> {
    const { trial, then } = delegation;
    caller.swapScript(route.query?.script ?? '', trial);
    const tried = await whole(caller, { ...route, target: caller.request.url ?? '' });
    if (tried.status >= 300) return caller.answer(tried);
    await delegate(context, caller, delegation);
    caller.swapScript(trial, then);
    const next = classify(caller);
    if (next.kind === 'refused') return caller.answer(next.reply);
    if (next.kind === 'needsBody' || next.delegates)
      throw new Error('A script could not be exchanged.');
    return serve(caller, next);
  }

  function serve(caller: Caller, route: Route): Promise<void> {
    const answer = (reply: Reply): void => caller.answer(reply);
    if ('graph' in route) return changes.run(caller, route).then(answer);
    if (route.delegates) return serveDelegated(caller, route, route.delegates);
    if (route.drops) return changes.dropSpace(caller, route, route.drops).then(answer);
    const name = route.graphs[0];
    if (name && route.kind === 'describe') return describe(caller, route, name).then(answer);
    if (name && route.kind === 'task' && route.read) return readTasks(caller, route, name);
    return forwarder.relay(caller, route);
  }

  function replyTo(error: unknown): Reply {
    if (error instanceof Refusal) return error.reply;
    if (!isProblem(error)) {
      log.error({ err: error }, 'A request failed in the gateway itself.');
      return replyTo(new ProblemError('internal', 'The gateway failed. Its log has the reason.'));
    }
    const reply = protocol.refuse(error.problem);
    if (reply.status === 503) reply.headers['retry-after'] = String(bounds.retryAfterSeconds);
    return reply;
  }

  return async (request, response) => {
    const caller = new Caller(request, response, requests, replyTo);
    let kind = 'refused';
    try {
      let route = classify(caller);
      while (route.kind === 'needsBody') {
        await uploads.read(caller);
        route = classify(caller);
      }
      kind = route.kind;
      if (route.kind === 'refused') caller.answer(route.reply);
      else {
        route = guard(caller, route);
        // A change is read first, so that a slow upload keeps no operation open.
        if (caller.hasSmallBodyUnread || 'graph' in route) await uploads.read(caller);
        await serve(caller, route);
      }
    } catch (error) {
      if (!caller.gone) caller.answer(replyTo(error));
    }
    const status = response.writableEnded ? response.statusCode : undefined;
    measure(kind, status, (performance.now() - caller.open.began) / 1000);
    requests.end(caller.open, status);
  };
}

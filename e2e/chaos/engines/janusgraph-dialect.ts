// Gremlin scripts, over HTTP and WebSocket in turn.
import { randomUUID } from 'node:crypto';
import { Connection, frameOf } from '../../../server/engines/janusgraph/client/connection.ts';
import { saysUnbound } from '../../../server/gremlin/aliases.ts';
import { messageOf } from '../../../server/runtime/errors.ts';
import { stockCreation } from '../../support/janus-cluster.ts';
import { credentials } from '../../support/janusgraph.ts';
import { KEY } from '../engine.ts';
import type { Dialect } from '../engine.ts';
import type { Result } from '../history.ts';
import { send } from './rest.ts';

/** Otherwise a server with an old schema would not refuse a write, but change the schema to fit it. */
export const STRICT = { 'schema.default': 'none', 'schema.constraints': 'true' };

const PATIENCE_MS = { data: 15_000, change: 90_000 };
const headers = {
  authorization: `Basic ${btoa(`${credentials.username}:${credentials.password}`)}`,
};

const managing = (work: string) =>
  `def system = g.graph.openManagement()
   try { ${work} } finally { if (system.isOpen()) system.rollback() }`;
const READ_SCHEMA = managing(`system.getVertexLabel('item')?.mappedProperties()*.name() ?: []`);
const ADD_PROPERTY = managing(`
  def added = system.getPropertyKey(field) ?: system.makePropertyKey(field).dataType(String).make()
  def item = system.getVertexLabel('item') ?: system.makeVertexLabel('item').make()
  if (!item.mappedProperties().contains(added)) system.addProperties(item, added)
  system.commit()
  []`);
const UNLESS_TAKEN = `if (ConfiguredGraphFactory.getConfiguration(input.settings['graph.graphname']) != null)
  throw new IllegalStateException('The graph existed.')`;

interface Script {
  gremlin: string;
  bindings: object;
  aliases: Record<string, string>;
}

/** The texts among GraphSON's lists. */
const textsIn = (data: any): string[] =>
  typeof data === 'string' ? [data] : (data?.['@value']?.flatMap?.(textsIn) ?? []);

/** A script that the server refuses for its graph or its schema is rolled back. */
function judge(result: Result): Result {
  const words = result.note?.replace(/^\d+ /, '') ?? '';
  if (saysUnbound(words)) return { ...result, outcome: 'failed', refusal: 'unknownGraph' };
  if (/^(Property Key|Vertex Label) (with given name|constraint) does not exist/.test(words))
    return { ...result, outcome: 'failed', refusal: 'unknownProperty' };
  // Only a gateway gives these, and promises with them that nothing ran.
  return /^(503|596) /.test(result.note ?? '') ? { ...result, outcome: 'failed' } : result;
}

const overHttp = (url: string, body: Script, patienceMs: number) =>
  send('POST', `${url}/gremlin`, {
    headers,
    body,
    patienceMs,
    saw: ({ result }) => textsIn(result.data),
  });

/** All clients share one connection to each door, so that their answers could cross. */
function socketSender() {
  const connections = new Map<string, Promise<Connection | undefined>>();

  async function connectionTo(url: string) {
    const known = connections.get(url);
    const connection = await known;
    if (connection?.open) return connection;
    if (connections.get(url) === known) {
      const opening = Connection.open({ url, credentials }, AbortSignal.timeout(PATIENCE_MS.data));
      connections.set(
        url,
        opening.catch(() => undefined),
      );
    }
    return connections.get(url);
  }

  return async (url: string, script: Script, patienceMs: number): Promise<Result> => {
    const connection = await connectionTo(url);
    if (!connection) return { outcome: 'failed', note: 'no WebSocket could be opened' };
    try {
      const id = randomUUID();
      const frame = frameOf(id, 'eval', { ...script, language: 'gremlin-groovy' });
      const { status, result } = await connection.send(id, frame, AbortSignal.timeout(patienceMs));
      if (status.code === 200 || status.code === 204)
        return { outcome: 'ok', saw: textsIn(result.data) };
      // No replica could be asked when it signed in.
      const challenged = status.code === 407 || status.code === 401;
      if (challenged) connection.close();
      const note = `${status.code} ${status.message}`.slice(0, 300);
      return { outcome: challenged ? 'failed' : 'unknown', note };
    } catch (error) {
      return { outcome: 'unknown', note: messageOf(error) };
    }
  };
}

/** `takesSockets` says whether the doors do. */
export function janusgraphDialect(takesSockets: () => boolean): Dialect {
  const overSocket = socketSender();
  let calls = 0;
  async function run(
    url: string,
    graph: string,
    gremlin: string,
    bindings = {},
    patienceMs = PATIENCE_MS.data,
  ) {
    const over = calls++ % 2 && takesSockets() ? overSocket : overHttp;
    const aliases = { g: `${graph}_traversal` };
    return judge(await over(url, { gremlin, bindings, aliases }, patienceMs));
  }
  const manage = async (url: string, gremlin: string, input: unknown) =>
    judge(await overHttp(url, { gremlin, bindings: { input }, aliases: {} }, PATIENCE_MS.change));

  const write = `g.addV('item').property('${KEY}', text).property(field, text).values('${KEY}')`;
  const search = `g.V().has('${KEY}', textContains(text)).values('${KEY}').fold()`;
  return {
    write: (url, graph, text, field) => run(url, graph, write, { text, field }),
    list: (url, graph) => run(url, graph, `g.V().values('${KEY}').fold()`),
    readSchema: (url, graph) => run(url, graph, READ_SCHEMA),
    search: (url, graph, text) => run(url, graph, search, { text }),
    edit(url, graph, vertex, text) {
      const script = !vertex
        ? `g.addV('item').property('${KEY}', text).next().id().toString()`
        : `g.V(vertex as long).${text ? `property('${KEY}', text)` : 'drop()'}.iterate()`;
      return run(url, graph, script, { vertex, text });
    },
    counter: {
      set: (url, graph, vertex, text) =>
        run(
          url,
          graph,
          `g.V().has('${KEY}', vertex).fold().coalesce(unfold(), addV('item').property('${KEY}', vertex)).property('count', text).iterate()`,
          { vertex, text },
        ),
      get: (url, graph, vertex) =>
        run(url, graph, `g.V().has('${KEY}', vertex).values('count')`, { vertex }),
    },
    echo: (url, graph, text) => run(url, graph, 'g.inject(text)', { text }),
    addProperty: (url, graph, field) =>
      run(url, graph, ADD_PROPERTY, { field }, PATIENCE_MS.change),
    create(url, graph) {
      const [gremlin, input] = stockCreation(graph, [], STRICT);
      return manage(url, `${UNLESS_TAKEN}\n${gremlin}`, input);
    },
    drop: (url, graph) => manage(url, 'ConfiguredGraphFactory.drop(input)', graph),
  };
}

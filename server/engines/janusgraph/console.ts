import { randomUUID } from 'node:crypto';
import { on, once } from 'node:events';
import { parse, stringify } from 'lossless-json';
import { WebSocket } from 'ws';
import { REPLICA_HEADER } from '../../contract/api/answer-headers.ts';
import { limits } from '../../contract/limits.ts';
import { bounded, mayWrite } from '../../gremlin/console-script.ts';
import { STATUS } from '../../gremlin/frame.ts';
import { isJsonObject } from '../../runtime/json.ts';
import type { JsonObject } from '../../runtime/json.ts';
import { MOST_NEIGHBOURS } from '../console.ts';
import type { ConsoleCall, Rows } from '../console.ts';
import { frameOf } from './client/connection.ts';

const SCRIPTS = {
  label: 'g.V().hasLabel(asked)',
  neighbours: `g.V(asked).bothE().limit(${MOST_NEIGHBOURS + 1}).union(identity(), bothV()).dedup()`,
};

/** Takes GraphSON's types off a value whose parts have lost theirs already. */
function untyped(_: string, typed: unknown): unknown {
  if (!isJsonObject(typed) || !('@type' in typed)) return typed;
  const { '@type': type, '@value': value } = typed;
  if (type === 'g:Map' && Array.isArray(value)) {
    const name = (key: unknown): unknown => (typeof key === 'string' ? key : stringify(key));
    return Object.fromEntries(
      value.flatMap((key, at) => (at % 2 ? [] : [[name(key), value[at + 1]]])),
    );
  }
  if (!isJsonObject(value)) return value;
  if (type === 'janusgraph:RelationIdentifier') return value.relationId;
  if (type !== 'g:Vertex' && type !== 'g:Edge') return value;
  const { id, label, outV, inV, properties = {} } = value;
  const values = Object.entries(properties as JsonObject).map(([key, held]) => {
    const each = [held].flat().map((property) => (property as JsonObject).value);
    return [key, each.length === 1 ? each[0] : each];
  });
  return {
    id,
    label,
    type: type === 'g:Edge' ? 'edge' : 'vertex',
    outV,
    inV,
    properties: Object.fromEntries(values) as unknown,
  };
}

function argsOf({ language, text, graph, deadlineMs }: ConsoleCall): JsonObject {
  const fixed = language === 'label' || language === 'neighbours' ? SCRIPTS[language] : undefined;
  // An id that is a number is found by its digits too.
  const asked = language === 'neighbours' ? String(parse(text)) : text;
  return {
    // A graph from a local file may have any name for its traversal source, or none.
    gremlin: `g = graph.traversal();${bounded(fixed ?? text, deadlineMs)}`,
    aliases: { graph: graph.name },
    bindings: fixed ? { asked } : {},
  };
}

/** Over WebSocket, which is all that the shipped server speaks. */
export async function askJanusGraph(call: ConsoleCall, signal: AbortSignal): Promise<Rows> {
  const { credentials, replica, language } = call;
  const socket = new WebSocket(new URL('/gremlin', call.gateway.replace(/^http/, 'ws')), {
    headers: replica ? { [REPLICA_HEADER]: replica } : {},
    maxPayload: limits.consoleBytes,
  });
  const [id, rows] = [randomUUID(), [] as unknown[]];
  let bytes = 0;
  try {
    await once(socket, 'open', { signal });
    socket.send(frameOf(id, 'eval', argsOf(call)));
    for await (const [data] of on(socket, 'message', { signal, close: ['close'] }) as AsyncIterable<
      [Buffer]
    >) {
      const { status, result } = parse(data.toString(), untyped) as Record<string, JsonObject>;
      const code = Number(status?.code);
      if (code === STATUS.authenticate) {
        if (!credentials) throw new Error('The server asks for a user and a password.');
        const sasl = Buffer.from(`\0${credentials.username}\0${credentials.password}`).toString(
          'base64',
        );
        socket.send(frameOf(id, 'authentication', { sasl }));
        continue;
      }
      if (code >= 400) throw new Error(String(status?.message));
      const more = (bytes += data.length) > limits.consoleBytes || rows.length > limits.consoleRows;
      if (!more && Array.isArray(result?.data)) rows.push(...(result.data as unknown[]));
      // A server that loses its client half way rolls the script back.
      if (code === STATUS.partial && (!more || (language === 'gremlin' && mayWrite(call.text))))
        continue;
      const edges = rows.filter((row) => isJsonObject(row) && row.type === 'edge').length;
      return {
        rows,
        replica,
        more: more || (language === 'neighbours' && edges > MOST_NEIGHBOURS),
      };
    }
    throw new Error('The gateway closed the connection.');
  } finally {
    socket.on('error', () => undefined).terminate();
  }
}

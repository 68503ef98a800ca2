import { randomUUID } from 'node:crypto';
import { graphPath } from '../../../contract/names.ts';
import type { GraphName } from '../../../contract/names.ts';
import type { Proof } from '../../../contract/routes/agents.ts';
import { EngineError } from '../../engine.ts';
import { isAbsent, isUnbound, succeeds } from '../client/failures.ts';
import { fingerprintOf } from '../schema/fingerprint.ts';
import { fromNative } from '../schema/from-native.ts';
import { isFromLocalFile, isStored, opens } from './inventory.ts';
import { elementsOf, readSchema } from '../schema/native-schema.ts';
import type { NativeSchema } from '../schema/native-schema.ts';
import { holdsWithin } from '../client/poll.ts';
import { graphRoute, SCRIPTS } from '../client/server.ts';
import type { Server, Servers } from '../client/server.ts';

/** The server's own watch is probably opening the graph, and a second opening would only slow it. */
const HEAD_START_MS = 100;
const BIND_MS = 3000;
/** A server whose watch works lets go well within this. */
const WATCH_MS = 2000;
const TASK_MS = 2000;
const MID_TASK = ['CREATING', 'REBUILDING', 'DELETING'];

function isBound(server: Server, graph: GraphName, signal: AbortSignal): Promise<boolean> {
  return succeeds(
    server.gremlin(SCRIPTS.echo, { graph, bindings: { echoed: '' } }, signal),
    isUnbound,
  );
}

/** No cache holds a new id, so this reaches storage. */
function readStorage(server: Server, graph: GraphName, signal: AbortSignal): Promise<unknown> {
  return server.gremlin(SCRIPTS.read, { graph, bindings: { vertexId: randomUUID() } }, signal);
}

/** It waits by trying the proof's own query, so the first success is half of the proof. */
export async function bind(server: Server, graph: GraphName, signal: AbortSignal): Promise<Proof> {
  const bound = (): Promise<boolean> => succeeds(readStorage(server, graph, signal), isUnbound);
  if (await holdsWithin(HEAD_START_MS, signal, bound)) return proveSchema(server, graph, signal);
  await server.touch(graphRoute(graph), signal);
  if (await holdsWithin(BIND_MS, signal, bound)) return proveSchema(server, graph, signal);
  throw new EngineError(
    'refused',
    `Could not rebind [g] to [__g_${graph.space}-${graph.name}]: the server has the graph open, but not in ` +
      'Gremlin. HugeGraph does not bind a graph that it loaded from PD while starting. Restart this server. ' +
      "If Graphwarden did not create the graph, first name it under `graphs` in the server's " +
      'gremlin-server.yaml: see docs/hugegraph.md.',
  );
}

export async function prove(server: Server, graph: GraphName, signal: AbortSignal): Promise<Proof> {
  // This comes first because REST would open the graph.
  await readStorage(server, graph, signal);
  return proveSchema(server, graph, signal);
}

async function proveSchema(server: Server, graph: GraphName, signal: AbortSignal): Promise<Proof> {
  let schema = await readSchema(server, graph, signal);
  // A passing status would be copied by the other servers, which never hear that the task has ended.
  const settled = (): boolean =>
    elementsOf(schema).every(({ status }) => !MID_TASK.includes(status));
  if (server.master && !settled()) {
    await holdsWithin(TASK_MS, signal, async () => {
      schema = await readSchema(server, graph, signal);
      return settled();
    });
  }
  return proofOf(schema);
}

export function proofOf(schema: NativeSchema): Proof {
  return { schema: fromNative(schema), fingerprint: fingerprintOf(schema) };
}

/** Deletes by name: the configuration and the data, but neither the schema nor other servers' caches. */
export async function deleteGraph(
  server: Server,
  graph: GraphName,
  signal: AbortSignal,
): Promise<void> {
  const confirm = encodeURIComponent("I'm sure to drop the graph");
  await succeeds(
    server.write('DELETE', `${graphRoute(graph)}?confirm_message=${confirm}`, undefined, signal),
    isAbsent,
  );
}

export async function refuseLocalFile(
  server: Server,
  graph: GraphName,
  signal: AbortSignal,
): Promise<void> {
  if (!(await isFromLocalFile(server, graph, signal))) return;
  throw new EngineError(
    'refused',
    `${graphPath(graph)} comes from a local file on ${server.url}. Remove the file and restart that server.`,
  );
}

export async function release(
  servers: Servers,
  graph: GraphName,
  signal: AbortSignal,
): Promise<void> {
  const { self } = servers;
  const gone = async (): Promise<boolean> =>
    !(await isBound(self, graph, signal)) && !(await opens(self, graph, signal));
  if (await holdsWithin(WATCH_MS, signal, gone)) return;
  await refuseLocalFile(self, graph, signal);
  // Only a delete makes a deaf server let go, and it would take a newer graph of the name with it. Storage
  // is found by name too, so what the server holds then serves that newer graph.
  if (await isStored(servers, graph, signal)) return;
  await deleteGraph(self, graph, signal);
  if (!(await holdsWithin(WATCH_MS, signal, gone))) {
    throw new EngineError(
      'refused',
      `${self.url} still serves ${graphPath(graph)} after a drop. Restart it.`,
    );
  }
}

import type { GraphName } from '../../../contract/names.ts';
import type { Proof } from '../../../contract/routes/agents.ts';
import type { GraphConfig } from '../../../contract/schema/spec.ts';
import { EngineError, isRefusal } from '../../engine.ts';
import type { GraphRef } from '../../engine.ts';
import { graphPath } from '../../../contract/names.ts';
import { reload } from '../schema/refresh.ts';
import { SCRIPTS } from '../scripts/scripts.ts';
import { observeOpened, proofOf } from './binding.ts';
import { makeEmpty } from './emptiness.ts';
import type { NativeSchema } from '../schema/native-schema.ts';
import { isAbsent, isException, isUnbound, succeeds } from '../client/failures.ts';
import { holdsWithin } from '../client/poll.ts';
import { withCreateDefaults } from './graph-config.ts';
import { isFromLocalFile, isStored, opens } from './inventory.ts';
import { isMarker } from '../schema/markers.ts';
import { elementsOf, readSchema } from '../schema/native-schema.ts';
import { graphRoute } from '../client/server.ts';
import type { Server, Servers } from '../client/server.ts';
import { NO_SEARCH } from '../dialect.ts';
import { CONFIRM_DROP } from '../words.ts';

/** A server whose watch works lets go well within this. */
const WATCH_MS = 2000;

/** The schema as storage has it, on a master that can then run the tasks which delete it. */
async function storedSchema(
  master: Server,
  graph: GraphName,
  signal: AbortSignal,
): Promise<NativeSchema> {
  const seen = await observeOpened(master, graph, signal);
  if (!seen) return readSchema(master, graph, signal);
  if (!seen.runsTasks) await master.gremlin.run(SCRIPTS.runTasks, { graph }, signal);
  return reload(master, graph, signal);
}

export async function exists(
  servers: Servers,
  graph: GraphName,
  signal: AbortSignal,
): Promise<boolean> {
  if (!(await opens(servers.self, graph, signal))) return false;
  // A deaf server goes on answering for a graph that was dropped.
  return (await isFromLocalFile(servers.self, graph, signal)) || isStored(servers, graph, signal);
}

export async function create(
  servers: Servers,
  graph: GraphRef,
  config: GraphConfig,
  signal: AbortSignal,
): Promise<Proof | null> {
  const { self } = servers;
  if (graph.spec?.index?.backend) throw new EngineError('refused', `index.backend: ${NO_SEARCH}`);
  const body = withCreateDefaults(graph.name, config);
  if (body.backend !== 'hstore') {
    throw new EngineError(
      'refused',
      'config.backend must be hstore: no other is shared between the servers.',
    );
  }
  if (!(await post(servers, graph, body, signal))) {
    await refuseLocalFile(self, graph, signal);
    if (!(await isStored(servers, graph, signal))) {
      await release(servers, graph, signal);
      if (!(await post(servers, graph, body, signal))) {
        throw new EngineError(
          'unavailable',
          `${self.url} still holds a dropped graph of this name.`,
        );
      }
    }
  }
  // Whatever held data had a schema, and a drop that was not ours leaves that behind.
  const schema = await storedSchema(self, graph, signal);
  if (elementsOf(schema).length === 0 && graph.nameDroppedAt === null) return proofOf(schema);
  await makeEmpty(self, graph, signal);
  return null;
}

/** False when the server has a graph of the name. */
async function post(
  servers: Servers,
  graph: GraphName,
  body: object,
  signal: AbortSignal,
): Promise<boolean> {
  try {
    await servers.self.write('POST', graphRoute(graph), body, signal);
    return true;
  } catch (error) {
    if (isException(error, 'ExistedException')) return false;
    if (!isRefusal(error)) throw error;
    // A server that has not opened the graph finds its nickname taken instead.
    if (/nickname .* has existed/.test(error.message) && (await opens(servers.self, graph, signal)))
      return false;
    if (error.message !== 'NullPointerException') throw error;
    throw new EngineError(
      'refused',
      'HugeGraph answered NullPointerException. It does so for an unknown schema.init_template, and for ' +
        `every create while a graph in ${graph.space} has no nickname: that graph must be dropped first.`,
      { cause: error },
    );
  }
}

export async function acceptCreated(
  servers: Servers,
  graph: GraphRef,
  fence: () => Promise<unknown>,
  signal: AbortSignal,
): Promise<Proof | null> {
  const { self } = servers;
  const schema = await storedSchema(self, graph, signal);
  const elements = elementsOf(schema);
  if (elements.length === 0 && graph.nameDroppedAt === null) return proofOf(schema);

  // Both times are this server's, in a form that sorts as text.
  const createdAt = await self.gremlin.run(SCRIPTS.createdAt, { graph }, signal);
  const own = elements.filter((element) => {
    const madeAt = element.user_data['~create_time'];
    return !isMarker(element) && typeof madeAt === 'string' && madeAt >= String(createdAt);
  });
  if (own.length === 0) {
    await fence();
    await makeEmpty(self, graph, signal);
  } else if (own.length < elements.length || graph.nameDroppedAt !== null) {
    throw new EngineError(
      'refused',
      `An earlier graph named ${graphPath(graph)} could show through in this one: it has a schema of its own already, so it cannot be emptied. Create it without one.`,
    );
  }
  return null;
}

export async function drop(
  { self }: Servers,
  graph: GraphName,
  signal: AbortSignal,
): Promise<void> {
  if (!(await opens(self, graph, signal))) return;
  await refuseLocalFile(self, graph, signal);
  // HugeGraph's delete leaves the schema in PD. If emptying is refused, the next create of the name purges it.
  if (elementsOf(await storedSchema(self, graph, signal)).length > 0)
    await succeeds(makeEmpty(self, graph, signal), isRefusal);
  await deleteGraph(self, graph, signal);
}

/** Deletes by name: the configuration and the data, but neither the schema nor other servers' caches. It can take 10 s. */
async function deleteGraph(server: Server, graph: GraphName, signal: AbortSignal): Promise<void> {
  const confirm = encodeURIComponent(CONFIRM_DROP);
  await succeeds(
    server.closings.use(() =>
      server.write('DELETE', `${graphRoute(graph)}?confirm_message=${confirm}`, undefined, signal),
    ),
    isAbsent,
  );
}

async function refuseLocalFile(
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

function isBound(server: Server, graph: GraphName, signal: AbortSignal): Promise<boolean> {
  return succeeds(server.gremlin.run(SCRIPTS.nothing, { graph }, signal), isUnbound);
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

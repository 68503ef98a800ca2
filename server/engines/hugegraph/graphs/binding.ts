import { randomUUID } from 'node:crypto';
import type { GraphName } from '../../../contract/names.ts';
import type { Proof } from '../../../contract/routes/agents.ts';
import { EngineError, NeedsRestart } from '../../engine.ts';
import type { GraphRef, Reading } from '../../engine.ts';
import { requireReads } from './connections.ts';
import { reopen } from './reopen.ts';
import { needsPinning, observe, pendingChanges, tune } from './tuning.ts';
import type { Observation } from './tuning.ts';
import type { Modes } from '../schema/fingerprint.ts';
import { isUnbound, succeeds } from '../client/failures.ts';
import { fingerprintOf } from '../schema/fingerprint.ts';
import { fromNative } from '../schema/from-native.ts';
import { elementsOf, readSchema } from '../schema/native-schema.ts';
import type { NativeSchema } from '../schema/native-schema.ts';
import { holdsWithin } from '../client/poll.ts';
import { graphRoute } from '../client/server.ts';
import type { Server, Servers } from '../client/server.ts';
import { bindingName } from '../words.ts';

/** The server's own watch is probably opening the graph, and a second opening would only slow it. */
const HEAD_START_MS = 100;
const BIND_MS = 3000;
const TASK_MS = 2000;
const MOST_REOPENS = 2;
const MID_TASK = ['CREATING', 'REBUILDING', 'DELETING'];

/** Opens the graph, and observes it. Undefined if the server does not bind it. */
export async function observeOpened(
  server: Server,
  graph: GraphName,
  signal: AbortSignal,
): Promise<Observation | undefined> {
  let seen: Observation | undefined;
  const look = async (): Promise<void> => void (seen = await observe(server, graph, signal));
  const bound = (): Promise<boolean> => succeeds(look(), isUnbound);
  if (await holdsWithin(HEAD_START_MS, signal, bound)) return seen;
  await server.touch(graphRoute(graph), signal);
  await holdsWithin(BIND_MS, signal, bound);
  return seen;
}

/** `reopened` counts how often each graph was opened again for this run of the server. */
export async function bind(
  servers: Servers,
  graph: GraphRef,
  reopened: Map<string, number>,
  signal: AbortSignal,
): Promise<Reading> {
  const { self } = servers;

  let seen = await observeOpened(self, graph, signal);
  while (!seen) {
    const tries = reopened.get(graph.uid) ?? 0;
    if (tries === MOST_REOPENS) {
      throw new NeedsRestart(
        `Could not rebind [g] to [__g_${bindingName(graph)}]: the server opened the graph while it was ` +
          'starting, and does not hear when PD tells it to close it. Only a restart of this server binds it.',
      );
    }
    // An opening that fails is no try, but the history must still tell of the closing.
    await self.closings.use(() =>
      reopen(servers, graph, () => reopened.set(graph.uid, tries), signal),
    );
    reopened.set(graph.uid, tries + 1);
    seen = await observeOpened(self, graph, signal);
  }
  const changes = pendingChanges(self, graph, seen);
  const after =
    changes.length > 0 || seen.outlived ? await tune(self, graph, seen, signal) : { seen };
  const reading = await proveSchema(self, graph, after, signal);
  return {
    ...reading,
    done: reopened.delete(graph.uid) ? ['have every server open it again', ...changes] : changes,
  };
}

export async function prove(
  server: Server,
  graph: GraphRef,
  signal: AbortSignal,
): Promise<Reading> {
  // This comes first because REST would open the graph.
  return proveSchema(server, graph, { seen: await observe(server, graph, signal) }, signal);
}

/** `reloaded` is the schema, if the server has just read it again. */
async function proveSchema(
  server: Server,
  graph: GraphRef,
  { seen, reloaded }: { seen: Observation; reloaded?: NativeSchema },
  signal: AbortSignal,
): Promise<Reading> {
  if (seen.cutOff) await requireReads(server, graph, signal);
  if (seen.outlived)
    throw new EngineError(
      'refused',
      'The server still caches the schema of an earlier opening of the graph, which is closed.',
    );
  // No cache holds a new id, so this reaches storage.
  await server.touch(`${graphRoute(graph)}/traversers/vertices?ids=%22${randomUUID()}%22`, signal);
  let schema = reloaded ?? (await readSchema(server, graph, signal));
  // A passing status would be copied by the other servers, which never hear that the task has ended.
  const settled = (): boolean =>
    elementsOf(schema).every(({ status }) => !MID_TASK.includes(status));
  if (server.master && !graph.hasIndexWork && !settled()) {
    await holdsWithin(TASK_MS, signal, async () => {
      schema = await readSchema(server, graph, signal);
      return settled();
    });
  }
  const pending = pendingChanges(server, graph, seen);
  return { ...proofOf(schema, seen.modes), pinned: needsPinning(seen), pending };
}

export function proofOf(schema: NativeSchema, modes?: Modes): Proof {
  return { schema: fromNative(schema), fingerprint: fingerprintOf(schema, modes) };
}

// As shipped, each server caches vertices and edges by itself, all draw the same automatic ids, a master runs tasks
// only for graphs that it made, and a restart unbinds every graph. This observes those, and ends them.
import { z } from 'zod';
import type { GraphName } from '../../../contract/names.ts';
import type { GraphRef } from '../../engine.ts';
import { isAbsent, isUnbound, succeeds } from '../client/failures.ts';
import type { Server } from '../client/server.ts';
import { isMarker } from '../schema/markers.ts';
import { schemaRoute } from '../schema/native-schema.ts';
import type { NativeSchema } from '../schema/native-schema.ts';
import { reload } from '../schema/refresh.ts';
import { SCRIPTS } from '../scripts/scripts.ts';
import { addedSettings, asksForCaches } from './graph-config.ts';

const WORKERS = 1024;

const observation = z.object({
  outlived: z.boolean(),
  /** A connection to PD or a store is broken for good. */
  cutOff: z.boolean(),
  caches: z.boolean(),
  /** The bits in which its ids' worker differs from the one in the graph's settings. */
  worker: z.number(),
  runsTasks: z.boolean(),
  loadsAtStart: z.boolean(),
  modes: z.tuple([z.string(), z.string()]),
});
export type Observation = z.infer<typeof observation>;

/** It fails where the graph is not bound. */
export async function observe(
  server: Server,
  graph: GraphName,
  signal: AbortSignal,
): Promise<Observation> {
  return observation.parse(
    await server.gremlin.run(
      SCRIPTS.observe,
      { graph, bindings: { tested: server.tested } },
      signal,
    ),
  );
}

function workerOf({ ordinal }: GraphRef): number {
  return ordinal && ordinal < WORKERS ? ordinal : 0;
}

/** Whether it would be wrong to balance the graph's requests over this server and others. */
export function needsPinning({ caches, worker }: Observation): boolean {
  return caches || worker === 0;
}

/** What `tune` would change, in words. */
export function pendingChanges(server: Server, graph: GraphRef, seen: Observation): string[] {
  const changes = [
    server.tested &&
      seen.caches &&
      !asksForCaches(graph.spec?.config) &&
      'switch off its vertex and edge caches',
    // Without an ordinal this is `doctor`, which tells what an agent would do.
    server.tested &&
      (graph.ordinal === undefined ? !seen.worker : seen.worker !== workerOf(graph)) &&
      'give the server a worker id of its own for automatic ids',
    server.master && !seen.runsTasks && 'have the master run its tasks',
  ].filter((change) => change !== false);
  // A server goes on showing the settings that it opened the graph with, so these alone are no reason to act.
  const marks = changes.length > 0 && seen.loadsAtStart && mayMark(graph) !== false;
  return marks ? [...changes, 'mark its settings in PD, so that a restart binds it'] : changes;
}

/** Undefined for `doctor`, which has no cluster. */
function mayMark({ settings, origin }: GraphRef): boolean | undefined {
  return settings && (settings.markers === 'all' || settings.markers === origin);
}

/** REST goes first: a script that had to connect to PD again would be stopped by the sandbox, and hang the server. */
export async function runOnPd(
  server: Server,
  script: string,
  { space, name }: GraphName,
  signal: AbortSignal,
  more: object = {},
): Promise<void> {
  await succeeds(server.touch(`/graphspaces/${encodeURIComponent(space)}`, signal), isAbsent);
  await server.gremlin.run(script, { bindings: { space, name, ...more } }, signal);
}

export async function mark(server: Server, graph: GraphRef, signal: AbortSignal): Promise<void> {
  if (mayMark(graph) && server.tested)
    await runOnPd(server, SCRIPTS.mark, graph, signal, { added: addedSettings(graph.name) });
}

/**
 * Makes the `pendingChanges`, and gives what is observed afterwards. Those that `observe` can see go last, so that a
 * try which fails halfway still shows as pending.
 */
export async function tune(
  server: Server,
  graph: GraphRef,
  before: Observation,
  signal: AbortSignal,
): Promise<{ seen: Observation; reloaded: NativeSchema }> {
  if (before.loadsAtStart) await mark(server, graph, signal);
  const reloaded = await reload(server, graph, signal);
  if (server.master && !before.runsTasks)
    await server.gremlin.run(SCRIPTS.runTasks, { graph }, signal);
  const { tested } = server;
  if (!tested) return { reloaded, seen: await observe(server, graph, signal) };
  const keepsCaches = asksForCaches(graph.spec?.config);
  const bindings = { tested, worker: workerOf(graph), keepsCaches };
  const seen = await server.gremlin.run(SCRIPTS.tune, { graph, bindings }, signal);
  return { reloaded, seen: observation.parse(seen) };
}

/** Leaves the graph as its own settings say, in PD and on this server. */
export async function untune(server: Server, graph: GraphRef, signal: AbortSignal): Promise<void> {
  await runOnPd(server, SCRIPTS.mark, graph, signal, { added: null });
  if (!(await succeeds(observe(server, graph, signal), isUnbound))) return;
  const { propertykeys } = await reload(server, graph, signal);
  for (const { name } of propertykeys.filter(isMarker))
    await server.write('DELETE', schemaRoute(graph, 'propertykeys', name), undefined, signal);
  if (server.tested)
    await server.gremlin.run(
      SCRIPTS.tune,
      { graph, bindings: { tested: true, worker: 0, keepsCaches: true } },
      signal,
    );
}

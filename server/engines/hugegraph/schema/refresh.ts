// A server that is asked by name for an element that storage has and its cache lacks drops its whole
// schema cache and reloads. That is the only public way to refresh it.
import type { GraphName } from '../../../contract/names.ts';
import type { GraphSchema } from '../../../contract/schema/schema.ts';
import { withDeadline } from '../../../runtime/pause.ts';
import { EngineError } from '../../engine.ts';
import { isAbsent, succeeds } from '../client/failures.ts';
import { fromNative } from './from-native.ts';
import { addMarker, isMarker, newMarkerName, removeMarker } from './markers.ts';
import { readSchema, schemaRoute } from './native-schema.ts';
import type { NativeSchema } from './native-schema.ts';
import type { Server, Servers } from '../client/server.ts';
import { KIND_OF_SECTION, NATIVE_SECTIONS } from './to-native.ts';

/** Another server's sweep can take a marker before it is read. */
const MARKER_ATTEMPTS = 4;
/** No marker is added to a graph that holds this many. */
const MAX_MARKERS = 8;
/** How many of a stale source's names are tried: it may list many that were deleted. */
const NAMES_TRIED = 8;
const PEER_PATIENCE_MS = 2000;

export async function refresh(
  { self, peers }: Servers,
  graph: GraphName,
  { expected, mayWrite }: { expected: GraphSchema | null; mayWrite: boolean },
  signal: AbortSignal,
): Promise<boolean> {
  // Nothing else can have changed the schema.
  if (peers?.length === 0) return true;
  const cached = await readSchema(self, graph, signal);
  let reloaded = expected !== null && (await reloadByName(self, graph, cached, expected, signal));

  for (const peer of peers ?? []) {
    if (reloaded) break;
    if (!(await answers(peer, signal))) continue;
    reloaded = mayWrite
      ? await reloadByMarker(self, peer, graph, cached, signal)
      : await reloadByName(
          self,
          graph,
          cached,
          fromNative(await readSchema(peer, graph, signal)),
          signal,
        );
  }
  // The reload may have caught markers of other refreshes, which would stay in this server's lists.
  if (reloaded && mayWrite) await sweepMarkers(self, graph, signal);
  return reloaded;
}

function answers(peer: Server, signal: AbortSignal): Promise<boolean> {
  const asked = withDeadline(PEER_PATIENCE_MS, signal, (deadline) => peer.started(deadline));
  return succeeds(asked, (error) => error instanceof EngineError);
}

async function reloadByName(
  server: Server,
  graph: GraphName,
  cached: NativeSchema,
  source: GraphSchema,
  signal: AbortSignal,
): Promise<boolean> {
  const routes = NATIVE_SECTIONS.flatMap((section) => {
    const kind = KIND_OF_SECTION[section];
    const known = new Set(cached[kind].map((element) => element.name));
    const unknown = Object.keys(source[section] ?? {}).filter((name) => !known.has(name));
    return unknown.map((name) => schemaRoute(graph, kind, name));
  });
  for (const route of routes.slice(0, NAMES_TRIED)) {
    if (await succeeds(server.touch(route, signal), isAbsent)) return true;
  }
  return false;
}

/** A server caches what it writes, so the marker must be written on another one. */
async function reloadByMarker(
  server: Server,
  writer: Server,
  graph: GraphName,
  cached: NativeSchema,
  signal: AbortSignal,
): Promise<boolean> {
  if (cached.propertykeys.filter(isMarker).length >= MAX_MARKERS)
    await sweepMarkers(server, graph, signal);
  for (let attempt = 0; attempt < MARKER_ATTEMPTS; attempt++) {
    const name = newMarkerName();
    if (!(await addMarker(writer, graph, name, signal))) return false;
    try {
      if (await succeeds(server.touch(schemaRoute(graph, 'propertykeys', name), signal), isAbsent))
        return true;
    } finally {
      await removeMarker(writer, graph, name, signal);
    }
  }
  return false;
}

export async function sweepMarkers(
  server: Server,
  graph: GraphName,
  signal: AbortSignal,
): Promise<void> {
  const { propertykeys } = await readSchema(server, graph, signal);
  for (const { name } of propertykeys.filter(isMarker))
    await removeMarker(server, graph, name, signal);
}

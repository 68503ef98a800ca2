import { randomBytes, randomInt } from 'node:crypto';
import type { GraphName } from '../../../contract/names.ts';
import { runWhenBound } from '../client/bound-script.ts';
import { isAbsent, isException, succeeds } from '../client/failures.ts';
import { schemaRoute } from './native-schema.ts';
import type { NativeSchema } from './native-schema.ts';
import { SCRIPTS } from '../client/server.ts';
import type { Server } from '../client/server.ts';

const REMOVE_ATTEMPTS = 3;

export function newMarkerName(): string {
  return `graphwarden_marker_${randomBytes(6).toString('hex')}`;
}

export function isMarker({ name }: { name: string }): boolean {
  return /^graphwarden_marker_[0-9a-f]{12}$/.test(name);
}

export function withoutMarkers(schema: NativeSchema): NativeSchema {
  return { ...schema, propertykeys: schema.propertykeys.filter((key) => !isMarker(key)) };
}

/**
 * Says whether this server could. The marker gets an id far above any that HugeGraph hands out: after a
 * `clear`, two servers hand out the same ones, and a key that is given another's id replaces it.
 */
export function addMarker(
  server: Server,
  graph: GraphName,
  markerName: string,
  signal: AbortSignal,
): Promise<boolean> {
  const markerId = String(randomInt(2 ** 30, 2 ** 31));
  return runWhenBound(
    server,
    SCRIPTS.addMarker,
    { graph, bindings: { markerId, markerName } },
    signal,
  );
}

/**
 * Removes a marker from storage and from this server's cache. Deleting one that another server has
 * deleted fails and leaves it cached; an empty append writes the cached copy back, so that it can go.
 */
export async function removeMarker(
  server: Server,
  graph: GraphName,
  name: string,
  signal: AbortSignal,
): Promise<void> {
  const route = schemaRoute(graph, 'propertykeys', name);
  for (let attempt = 1; ; attempt++) {
    const onlyCached = (error: unknown): boolean =>
      attempt < REMOVE_ATTEMPTS && isException(error, 'NullPointerException');
    if (
      await succeeds(
        succeeds(server.write('DELETE', route, undefined, signal), isAbsent),
        onlyCached,
      )
    )
      return;
    await succeeds(server.write('PUT', `${route}?action=append`, { name }, signal), isAbsent);
  }
}

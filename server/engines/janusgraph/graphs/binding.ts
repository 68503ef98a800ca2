import { z } from 'zod';
import type { GraphRef, Reading } from '../../engine.ts';
import { toGraphSchema } from '../schema/from-native.ts';
import { fingerprintOf, nativeSchema } from '../schema/native-schema.ts';
import { scriptCall } from '../client/script-call.ts';
import type { Server } from '../client/server.ts';

const WRITE = { writes: true, deadlineMs: 60_000 };

const open = scriptCall<{ name: string; uid: string; uncached: boolean }, boolean>(
  ['graphs/records', 'graphs/caches', 'graphs/bind'],
  z.boolean(),
  WRITE,
);
const close = scriptCall<{ name: string }, null>(['graphs/release'], z.null(), WRITE);
const reading = z.object({ schema: nativeSchema, caches: z.boolean() });
const read = scriptCall<
  { name: string; uid: string; created: boolean; tested: boolean; refresh: boolean },
  z.infer<typeof reading>
>(['schema/load-schema', 'schema/read-schema', 'graphs/caches', 'graphs/prove'], reading);

const UNCACHE = 'switch off its database cache';

/** Only a create that asks for the cache by name keeps it. */
function keepsCache({ spec }: GraphRef): boolean {
  return String(spec?.config?.['cache.db-cache']) === 'true';
}

/**
 * Opens the graph now, as a server looks for new ones only every 20 s. The first bind of a graph that was just made
 * publishes its configuration, schema and all. Gives what else it changed.
 */
export async function bind(
  server: Server,
  graph: GraphRef,
  { tested }: { tested: boolean },
  signal: AbortSignal,
): Promise<string[]> {
  const { name, uid } = graph;
  return (await open(server, { name, uid, uncached: tested && !keepsCache(graph) }, signal))
    ? [UNCACHE]
    : [];
}

/** Closes the graph, unless its name is configured: it is then a later graph's. */
export async function release(
  server: Server,
  { name }: { name: string },
  signal: AbortSignal,
): Promise<void> {
  await close(server, { name }, signal);
}

/** With `refresh`, the server first reads its schema from storage again. */
export async function prove(
  server: Server,
  graph: GraphRef,
  { tested, refresh }: { tested: boolean; refresh: boolean },
  signal: AbortSignal,
): Promise<Reading> {
  const { name, uid, origin } = graph;
  const { schema, caches } = await read(
    server,
    { name, uid, created: origin === 'created', tested, refresh },
    signal,
  );
  const pending = caches && tested && !keepsCache(graph) ? [UNCACHE] : [];
  return {
    schema: toGraphSchema(schema),
    fingerprint: fingerprintOf(schema),
    pinned: caches,
    pending,
  };
}

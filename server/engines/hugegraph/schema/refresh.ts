import type { GraphName } from '../../../contract/names.ts';
import type { GraphSchema } from '../../../contract/schema/schema.ts';
import { isAbsent, succeeds } from '../client/failures.ts';
import type { Server } from '../client/server.ts';
import { SCRIPTS } from '../scripts/scripts.ts';
import type { Modes } from './fingerprint.ts';
import { elementsOf, readSchema, schemaRoute } from './native-schema.ts';
import type { NativeSchema } from './native-schema.ts';
import { KIND_OF_SECTION, NATIVE_SECTIONS } from './to-native.ts';

/** Makes a server read the schema from storage again, and safe to add to it. It is given `modes`, if any. */
export async function reload(
  server: Server,
  graph: GraphName,
  signal: AbortSignal,
  modes: Modes | null = null,
): Promise<NativeSchema> {
  await server.gremlin.run(SCRIPTS.forgetSchema, { graph, bindings: { modes } }, signal);
  // REST reads first: a script that had to connect to PD again would be stopped by the sandbox.
  const schema = await readSchema(server, graph, signal);
  // An empty schema has no ids to skip.
  if (elementsOf(schema).length === 0) return schema;
  await server.gremlin.run(
    SCRIPTS.skipUsedIds,
    { graph, bindings: { tested: server.tested } },
    signal,
  );
  return schema;
}

/** A server that is asked for a name which storage has and its cache lacks reloads by itself. Says whether it did. */
export async function reloadByName(
  server: Server,
  graph: GraphName,
  expected: GraphSchema,
  signal: AbortSignal,
): Promise<boolean> {
  const cached = await readSchema(server, graph, signal);
  const [route] = NATIVE_SECTIONS.flatMap((section) => {
    const kind = KIND_OF_SECTION[section];
    const known = new Set(cached[kind].map((element) => element.name));
    const unknown = Object.keys(expected[section] ?? {}).filter((name) => !known.has(name));
    return unknown.map((name) => schemaRoute(graph, kind, name));
  });
  return route !== undefined && succeeds(server.touch(route, signal), isAbsent);
}

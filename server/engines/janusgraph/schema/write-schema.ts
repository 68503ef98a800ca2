import { isIndex } from '../../../contract/schema/schema.ts';
import type { GraphSchema } from '../../../contract/schema/schema.ts';
import { EngineError, isRefusal } from '../../engine.ts';
import type { GraphRef } from '../../engine.ts';
import { scriptCall } from '../client/script-call.ts';
import type { Server } from '../client/server.ts';
import { isTested, requireTested } from '../client/version.ts';
import { fingerprintOf, nativeSchema } from './native-schema.ts';
import type { NativeSchema } from './native-schema.ts';
import { schemaWrites } from './to-native.ts';
import type { SchemaWrite } from './to-native.ts';

const writeSchema = scriptCall<
  { name: string; uid: string; writes: SchemaWrite[]; tested: boolean },
  NativeSchema
>(
  [
    'graphs/records',
    'schema/load-schema',
    'schema/read-schema',
    'schema/index-names',
    'schema/write-schema',
  ],
  nativeSchema,
  {
    writes: true,
    deadlineMs: (input) => 120_000 + 100 * input.writes.length,
  },
);

/** Adds to the schema in one transaction. JanusGraph leaves an index INSTALLED if it may have something to fill. */
export async function applySchema(
  server: Server,
  { name, uid }: GraphRef,
  { schema, version }: { schema: GraphSchema; version: string },
  signal: AbortSignal,
): Promise<void> {
  const write = (writes: SchemaWrite[]): Promise<NativeSchema> =>
    writeSchema(server, { name, uid, writes, tested: isTested(version) }, signal);
  const before = await write([]);
  const writes = schemaWrites(before, schema);
  if (writes.some(({ section }) => isIndex(section))) requireTested(version, 'Building an index');
  try {
    if (writes.length > 0) await write(writes);
  } catch (error) {
    // The script of an attempt that was given up may have made the same elements first.
    if (!isRefusal(error) || fingerprintOf(await write([])) === fingerprintOf(before)) throw error;
    throw new EngineError('unavailable', `The schema of ${name} changed meanwhile.`, {
      cause: error,
    });
  }
}

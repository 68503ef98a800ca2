import { z } from 'zod';
import type { GraphSchema } from '../../../contract/schema/schema.ts';
import { pause } from '../../../runtime/pause.ts';
import { EngineError, isRefusal } from '../../engine.ts';
import type { GraphRef } from '../../engine.ts';
import { fingerprintOf, nativeSchema } from './native-schema.ts';
import type { NativeSchema } from './native-schema.ts';
import { scriptCall } from '../client/script-call.ts';
import type { Server } from '../client/server.ts';
import { planSchema } from './to-native.ts';
import type { SchemaWrite } from './to-native.ts';

const POLL_MS = 500;
/** An instance reads the management log every 5 s, once for the change and once for the answers. */
const REGISTER_AGAIN_MS = 20_000;
/** After this the operator is told what the change waits for, and the work is tried again. */
const ATTEMPT_MS = 45_000;

const writeSchema = scriptCall<
  { name: string; uid: string; writes: SchemaWrite[]; tested: boolean },
  NativeSchema
>(
  ['graphs/records', 'schema/read-schema', 'schema/index-names', 'schema/write-schema'],
  nativeSchema,
  {
    writes: true,
    deadlineMs: 120_000,
  },
);

const progress = z.enum(['registering', 'unfilled', 'filling', 'enabled']);
const advanceIndex = scriptCall<
  { name: string; index: string; register: boolean; fill: boolean },
  z.infer<typeof progress>
>(['instances/registry', 'schema/enable-index'], progress, { writes: true });

async function enable(
  server: Server,
  { name, index, tested }: { name: string; index: string; tested: boolean },
  signal: AbortSignal,
): Promise<void> {
  const began = performance.now();
  let registered = false;
  let filled = false;
  for (;;) {
    const waited = performance.now() - began;
    // Not at once: a registration that another server began could end later, and take the index back from ENABLED.
    const register: boolean = tested && !registered && waited > REGISTER_AGAIN_MS;
    registered ||= register;
    const stage = await advanceIndex(server, { name, index, register, fill: !filled }, signal);
    if (stage === 'enabled') return;
    filled ||= stage === 'filling';
    if (stage === 'unfilled' || waited > ATTEMPT_MS || signal.aborted) {
      const why = {
        registering:
          'is INSTALLED until every open instance has heard of it. A dead instance or an open transaction holds that up',
        filling: 'is being filled',
        unfilled: "could not be filled. The server's log has the reason",
      }[stage];
      throw new EngineError('unavailable', `The index ${index} ${why}.`);
    }
    await pause(POLL_MS, signal);
  }
}

/** Adds to the schema in one transaction, and returns when every index that it asks for is ENABLED. */
export async function applySchema(
  server: Server,
  { name, uid }: GraphRef,
  { schema, tested }: { schema: GraphSchema; tested: boolean },
  signal: AbortSignal,
): Promise<void> {
  const write = (writes: SchemaWrite[]): Promise<NativeSchema> =>
    writeSchema(server, { name, uid, writes, tested }, signal);
  const before = await write([]);
  const { writes, indexes } = planSchema(before, schema);
  let after = before;
  try {
    if (writes.length > 0) after = await write(writes);
  } catch (error) {
    // The script of an attempt that was given up may have made the same elements first.
    if (!isRefusal(error) || fingerprintOf(await write([])) === fingerprintOf(before)) throw error;
    throw new EngineError('unavailable', `The schema of ${name} changed meanwhile.`, {
      cause: error,
    });
  }
  for (const index of after.indexes) {
    if (indexes.includes(index.name) && index.fields.some(({ status }) => status !== 'ENABLED'))
      await enable(server, { name, index: index.name, tested }, signal);
  }
}

import { z } from 'zod';
import type { Proof } from '../../../contract/routes/agents.ts';
import type { GraphRef } from '../../engine.ts';
import { toGraphSchema } from '../schema/from-native.ts';
import { fingerprintOf, nativeSchema } from '../schema/native-schema.ts';
import type { NativeSchema } from '../schema/native-schema.ts';
import { scriptCall } from '../client/script-call.ts';
import type { Server } from '../client/server.ts';

const WRITE = { writes: true, deadlineMs: 60_000 };

const open = scriptCall<{ name: string; uid: string }, null>(
  ['graphs/records', 'graphs/bind'],
  z.null(),
  WRITE,
);
const close = scriptCall<{ name: string }, null>(['graphs/release'], z.null(), WRITE);
const read = scriptCall<
  { name: string; uid: string; created: boolean; refresh: boolean },
  NativeSchema
>(['schema/read-schema', 'graphs/prove'], nativeSchema);

/** The first bind of a graph that was just made publishes its configuration, schema and all. */
export async function bind(
  server: Server,
  { name, uid }: GraphRef,
  signal: AbortSignal,
): Promise<void> {
  await open(server, { name, uid }, signal);
}

/** Closes the graph, unless its name is configured: it is then a later graph's. */
export async function release(
  server: Server,
  { name }: { name: string },
  signal: AbortSignal,
): Promise<void> {
  await close(server, { name }, signal);
}

/** With `refresh`, the server first forgets the schema that it has cached. */
export async function prove(
  server: Server,
  { name, uid, origin }: GraphRef,
  { refresh }: { refresh: boolean },
  signal: AbortSignal,
): Promise<Proof> {
  const native = await read(server, { name, uid, created: origin === 'created', refresh }, signal);
  return { schema: toGraphSchema(native), fingerprint: fingerprintOf(native) };
}

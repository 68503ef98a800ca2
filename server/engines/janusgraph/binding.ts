import { z } from 'zod';
import type { Proof } from '../../contract/routes/agents.ts';
import type { GraphRef } from '../engine.ts';
import { toGraphSchema } from './from-native.ts';
import { fingerprintOf, nativeSchema } from './native-schema.ts';
import type { NativeSchema } from './native-schema.ts';
import { operation } from './operation.ts';
import type { Server } from './server.ts';

const WRITE = { writes: true, deadlineMs: 60_000 };

const open = operation<{ name: string; uid: string }, null>(['records', 'bind'], z.null(), WRITE);
const close = operation<{ name: string }, null>(['release'], z.null(), WRITE);
const read = operation<
  { name: string; uid: string; created: boolean; refresh: boolean },
  NativeSchema
>(['read-schema', 'prove'], nativeSchema);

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

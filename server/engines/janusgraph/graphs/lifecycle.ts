import { z } from 'zod';
import { DEFAULT_SPACE } from '../../../contract/names.ts';
import { specSchema } from '../../../contract/schema/spec.ts';
import type { GraphConfig } from '../../../contract/schema/spec.ts';
import { messageOf } from '../../../runtime/errors.ts';
import { EngineError, isRefusal } from '../../engine.ts';
import type { GraphRef } from '../../engine.ts';
import { release } from './binding.ts';
import { requireNoStrangers } from '../instances/instances.ts';
import { EMPTY_SCHEMA } from '../schema/native-schema.ts';
import { scriptCall } from '../client/script-call.ts';
import type { Peers } from '../client/peers.ts';
import { schemaWrites } from '../schema/to-native.ts';

interface Subject {
  name: string;
  uid: string;
  indexName: string;
}

const STORAGE = ['graphs/records', 'graphs/keyspaces'];

/** It is slow, as Cassandra makes nine tables. It gives the uid of an unfinished graph that is in the way, or null. */
const make = scriptCall<Subject & { config: Record<string, string> }, string | null>(
  [...STORAGE, 'graphs/create'],
  z.string().nullable(),
  { writes: true, deadlineMs: 180_000 },
);
const presence = z.enum(['absent', 'recorded', 'configured']);
const withdraw = scriptCall<
  Subject & { created: boolean; dryRun: boolean },
  z.infer<typeof presence>
>([...STORAGE, 'schema/index-names', 'graphs/withdraw'], presence, {
  writes: true,
  deadlineMs: 60_000,
});
const erase = scriptCall<Subject, null>(
  [...STORAGE, 'schema/index-names', 'graphs/erase'],
  z.null(),
  {
    writes: true,
    deadlineMs: 60_000,
  },
);

const FORBIDDEN: [RegExp, string][] = [
  [/^graph\.graphname$/, "is the graph's name"],
  [/^index\.[^.]+\.index-name$/, 'is made from the uid, so that no two graphs share an index'],
  [/^graph\.unique-instance-id$/, 'would be the same on every server'],
  [/^schema\.init\.drop-before-startup$/, 'would empty the graph whenever a server opens it'],
];

/** No such prefix is the start of another, so no two graphs' indexes can have one name. */
export function indexPrefix(uid: string): string {
  return `gw${uid.replaceAll('-', '')}`;
}

function subjectOf(name: string, uid: string): Subject {
  return { name, uid, indexName: indexPrefix(uid) };
}

function checkRequest({ space, name, spec }: GraphRef, config: GraphConfig): void {
  const refuse = (words: string): never => {
    throw new EngineError('refused', words);
  };
  if (space !== DEFAULT_SPACE) refuse(`JanusGraph has no graph spaces. Use ${DEFAULT_SPACE}.`);
  if (name.endsWith('_traversal'))
    refuse(
      "In JanusGraph a name that ends in _traversal is that of another graph's traversal source.",
    );
  if (spec?.index?.backend)
    refuse('index.backend: JanusGraph writes its own mixed indexes. Set index.search.* in config.');
  // What JanusGraph cannot express is refused before the seconds that a keyspace takes.
  schemaWrites(EMPTY_SCHEMA, specSchema(spec ?? {}).schema);
  for (const setting of Object.keys(config)) {
    const [, why] = FORBIDDEN.find(([pattern]) => pattern.test(setting)) ?? [];
    if (why) refuse(`config.${setting}: cannot be set, as it ${why}.`);
  }
}

/** Makes the storage. No server serves it until `bind` has published its configuration. */
export async function create(
  peers: Peers,
  graph: GraphRef,
  config: GraphConfig,
  signal: AbortSignal,
): Promise<null> {
  checkRequest(graph, config);
  const asText = Object.fromEntries(
    Object.entries(config).map(([key, value]) => [key, String(value)]),
  );
  const input = { ...subjectOf(graph.name, graph.uid), config: asText };
  const abandoned = await make(peers.self, input, signal);
  if (abandoned === null) return null;
  // The name is reserved for this create, so no work is open that would finish the other.
  await finishDrop(peers, subjectOf(graph.name, abandoned), signal);
  if ((await make(peers.self, input, signal)) === null) return null;
  throw new EngineError('unavailable', `An unfinished graph still holds the name ${graph.name}.`);
}

/** No step waits for an instance to answer, as ConfiguredGraphFactory.drop does. */
export async function drop(peers: Peers, graph: GraphRef, signal: AbortSignal): Promise<void> {
  const subject = subjectOf(graph.name, graph.uid);
  const input = { ...subject, created: graph.origin === 'created' };
  let found = await withdraw(peers.self, { ...input, dryRun: true }, signal);
  if (found === 'configured') {
    await requireNoStrangers(peers, graph.name, signal);
    found = await withdraw(peers.self, { ...input, dryRun: false }, signal);
  }
  if (found === 'recorded') await finishDrop(peers, subject, signal);
}

async function finishDrop(peers: Peers, subject: Subject, signal: AbortSignal): Promise<void> {
  try {
    // A server that kept the graph open, or is still making it, would write into the next keyspace of its name.
    await peers.onEachRunning((server) => release(server, subject, signal), signal);
    await erase(peers.self, subject, signal);
  } catch (error) {
    // The configuration is gone, so there is no graph to put back.
    if (isRefusal(error)) throw new EngineError('unavailable', messageOf(error), { cause: error });
    throw error;
  }
}

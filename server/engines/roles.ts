import type { Command } from 'commander';
import type { Remedies } from '../coordinator/context.ts';
import type { Database, Sql } from '../store/database.ts';
import type { Console } from './console.ts';
import type { ReadIndexWrites } from './deferral.ts';
import type { Admin, ServerSettings } from './engine.ts';
import type { Follow } from './follow.ts';
import { ENGINES } from './list.ts';
import type { Protocol } from './protocol.ts';
import type { EngineSource, Source } from './source.ts';

/** A cluster whose servers are found in the database, so that an indexer needs no coordinator. */
export interface IndexedCluster {
  sql: Sql;
  cluster: string;
  credentials: ServerSettings['credentials'];
}

/** What an indexer reads of an engine that writes its own indexes. */
export interface IndexReaders {
  source: EngineSource;
  follow: Follow;
  readWrites: ReadIndexWrites;
  /** Turns a graph's log on for good, and at once on every live server. It can be repeated. */
  turnLogOn(this: void, graph: string, signal: AbortSignal): Promise<void>;
  close(): void;
}

interface Roles {
  /** For the gateway. */
  protocol: Protocol;
  /** For the coordinator. */
  console: Console;
  /** For the agent and `doctor` of a stock engine. */
  admin: (settings: ServerSettings) => Admin;
  /** For the indexer, where it writes the indexes. */
  source: (database: Database) => Source;
  /** For the indexer, where the engine does. */
  indexes: (cluster: IndexedCluster, signal: AbortSignal) => IndexReaders;
  /** For the coordinator, where the descriptor has routes. */
  remedies: Remedies;
  /** For the command line. */
  commands: (() => Command)[];
}

/** What an engine's `roles.ts` exports as `roles`. A process loads only the role that it plays. */
export type RoleLoaders = { [Role in keyof Roles]?: () => Promise<Roles[Role]> };

/** The folder is found by name. Were it imported by the descriptor, a browser's bundle would hold all of it. */
async function loadersOf(engine: string): Promise<RoleLoaders> {
  return ((await import(`./${engine}/roles.ts`)) as { roles: RoleLoaders }).roles;
}

export async function loadRole<Role extends keyof Roles>(
  engine: string,
  role: Role,
): Promise<Roles[Role]> {
  const load = (await loadersOf(engine))[role];
  if (!load) throw new Error(`The engine ${engine} lacks the role ${role}.`);
  return load();
}

/** That role of each engine that has it, by the engine's name. */
export async function loadOfAll<Role extends keyof Roles>(
  role: Role,
): Promise<Map<string, Roles[Role]>> {
  const loaded = new Map<string, Roles[Role]>();
  for (const { name } of ENGINES) {
    const load = (await loadersOf(name))[role];
    if (load) loaded.set(name, await load());
  }
  return loaded;
}

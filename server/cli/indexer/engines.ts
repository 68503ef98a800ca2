import type { Registry } from 'prom-client';
import type { Workload } from '../../indexer/indexer.ts';
import type { Database } from '../../store/database.ts';
import type { PartContext } from '../run-part.ts';
import type { LoginFlags } from '../login-flags.ts';

export interface WiringFlags extends LoginFlags {
  cluster: string;
  connections: number;
}

/** Checks the settings at once, so that a mistake shows even while the database is away. */
export type Wiring = (
  flags: WiringFlags,
  context: PartContext,
) => Promise<(database: Database, metrics: Registry) => Workload & { close(): Promise<void> }>;

/** What an indexer does for each engine that has search indexes. Each is loaded only when it is used. */
export const indexerEngines = {
  builtin: async (flags, context) => (await import('./builtin.ts')).wireBuiltin(flags, context),
  janusgraph: async (flags, context) =>
    (await import('./janusgraph.ts')).wireJanusgraph(flags, context),
} satisfies Record<string, Wiring>;

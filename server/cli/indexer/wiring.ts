import type { Workload } from '../../indexer/indexer.ts';
import type { Database } from '../../store/database.ts';
import type { PartContext } from '../run-part.ts';
import type { LoginFlags } from '../login-flags.ts';

export interface WiringFlags extends LoginFlags {
  cluster: string;
  engine: string;
  connections: number;
  routineEvery: number;
}

/** Checks the settings at once, so that a mistake shows even while the database is away. */
export type Wiring = (
  flags: WiringFlags,
  context: PartContext,
) => Promise<(database: Database) => Workload & { close(): Promise<void> }>;

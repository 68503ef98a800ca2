import type { z } from 'zod';

/** A setting of a cluster that only one engine reads. Its flag and its key in the configuration file follow. */
export interface EngineSetting {
  schema: z.ZodEnum;
  fallback: string;
  /** As in `--name <value>`. */
  flag: string;
  help: string;
}

/**
 * All that the command line, the contract and the dashboard know of an engine. It must run in a browser, so the
 * code that calls servers is not here: `roles.ts` in the same folder loads that.
 */
export interface Engine {
  /** As users write it. It is the name of its folder too. */
  name: string;
  /** As its makers write it. */
  title: string;
  /** Absent for the engine whose servers are ours, and which `up` starts. */
  stock?: {
    /** Gremlin is served on another port than the one in a server's address. */
    hasGremlinPort: boolean;
    /** One server is set apart from the others, and the user says which. */
    hasMaster: boolean;
  };
  /**
   * Who writes its search indexes, if it has any. With `indexer` it needs the role `source`. With `engine` it
   * needs the role `indexes`, and a shield may stand before them.
   */
  indexedBy?: 'indexer' | 'engine';
  settings: Record<string, EngineSetting>;
}

/** Where one server sends one graph's index writes. */
export interface IndexAddress {
  /** Host and port. */
  address: string;
  /** The engine's setting that holds it. */
  setting: string;
  /** The id of the shield that answered there, null for anything else, and absent when nothing answered. */
  shield?: string | null | undefined;
}

export interface IndexWrites {
  /** Why a commit on this server could exist without a record of its index work, with the setting to change. */
  unlogged: string | null;
  addresses: IndexAddress[];
}

/**
 * Asks each live server how it writes the indexes of its open graphs, which are given by name. A server that
 * cannot say is left out.
 */
export type ReadIndexWrites = (
  signal: AbortSignal,
) => Promise<Map<string, ReadonlyMap<string, IndexWrites>>>;

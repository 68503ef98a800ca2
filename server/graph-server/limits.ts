const KIB = 1024;
const MIB = 1024 * KIB;

/** Every bound that a client of the built-in server can meet. */
export const limits = {
  /** A body, after decompression. */
  bodyBytes: 8 * MIB,
  /** Its values, each of which costs far more than its bytes. */
  bodyValues: 250_000,
  /** Their depth. */
  nesting: 32,
  /** The elements of a batch. */
  batch: 2500,
  /** The properties of one vertex or edge, as JSON. */
  elementBytes: MIB,
  /** A vertex's id. */
  vertexIdBytes: 512,
  /** An edge's id, which must fit PostgreSQL's B-trees. */
  edgeIdBytes: 2000,
  /** The elements of a page. */
  page: 10_000,
  /** Its size. */
  pageBytes: 32 * MIB,
  /** The elements of a page of a search. */
  searchPage: 1000,
  /** How long a search waits for its token. */
  searchWaitMs: 60_000,
  /** A traversal's depth. */
  depth: 100,
  /** The vertices that one traversal may reach. */
  reached: 100_000,
  /** A graph's schema, as JSON. */
  schemaBytes: 2 * MIB,
  /** Open requests. */
  openRequests: 2000,
} as const;

const KIB = 1024;
const MIB = 1024 * KIB;

/** Every bound that a client of the built-in server can meet. docs/builtin-server.md lists them. */
export const limits = {
  bodyBytes: 8 * MIB,
  /** Each costs far more than its bytes. */
  bodyValues: 250_000,
  nesting: 32,
  batch: 2500,
  /** The properties of one vertex or edge, as JSON. */
  elementBytes: MIB,
  /** These two keep an edge's index entries within what PostgreSQL's B-trees take. */
  vertexIdBytes: 512,
  edgeIdBytes: 2000,
  page: 10_000,
  pageBytes: 32 * MIB,
  searchPage: 1000,
  searchWaitMs: 60_000,
  depth: 100,
  /** The vertices that one traversal may reach. */
  reached: 100_000,
  schemaBytes: 2 * MIB,
  openRequests: 2000,
} as const;

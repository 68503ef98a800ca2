import type { Sql } from '../database.ts';
import type { Touched } from '../index-work/touched.ts';

/** Where statements run, on which graph, and the version of the schema that they were made for. */
export interface Scope {
  sql: Sql;
  uid: string;
  version: string;
  /** In a write to a graph that has search indexes, what must be queued before the commit. */
  touched?: Touched;
}

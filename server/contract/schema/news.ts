import { z } from 'zod';
import { generation } from '../graph.ts';
import { memberId, uid } from '../names.ts';

/** On an agent's own port. `?after=` is the revision that the asker routes by. */
export const SCHEMA_NEWS_PATH = '/schemas';

/** The graphs whose schema has changed since that revision, each with a replica that has proven the new one, or null. */
export const schemaNews = z.array(
  z.object({ graph: uid, generation, provenOn: memberId.nullable() }),
);
export type SchemaNews = z.infer<typeof schemaNews>;

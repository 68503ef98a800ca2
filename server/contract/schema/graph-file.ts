import { z } from 'zod';
import { limits } from '../limits.ts';
import { DEFAULT_SPACE, graphName, spaceName } from '../names.ts';
import { graphSpec } from './spec.ts';

/** A graph as it should be. Its `config` and `index` count only when it is created. */
export const declaredGraph = z.strictObject({
  name: graphName,
  space: spaceName.default(DEFAULT_SPACE),
  ...graphSpec.omit({ template: true }).shape,
});
export type DeclaredGraph = z.infer<typeof declaredGraph>;

/** What `export` writes and `apply` reads. */
export const graphFile = z.strictObject({
  $schema: z.string().optional(),
  graphs: z.array(declaredGraph).max(limits.graphsPerApply),
});

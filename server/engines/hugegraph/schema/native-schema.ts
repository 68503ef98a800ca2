import { z } from 'zod';
import type { GraphName } from '../../../contract/names.ts';
import { messageOf } from '../../../runtime/errors.ts';
import { OVERFLOW } from '../client/failures.ts';
import { graphRoute } from '../client/server.ts';
import type { Server } from '../client/server.ts';

const names = z.array(z.string()).default([]);

// Loose, so that the fingerprint also covers what the neutral form cannot say.
const element = z.looseObject({
  name: z.string(),
  status: z.string().default('CREATED'),
  user_data: z.record(z.string(), z.unknown()).default({}),
});
const label = element.extend({
  properties: names,
  nullable_keys: names,
  ttl: z.number().optional(),
  ttl_start_time: z.string().optional(),
  enable_label_index: z.boolean().optional(),
});

/** The answer of `GET G/schema`. */
export const nativeSchema = z.object({
  propertykeys: z.array(
    element.extend({
      data_type: z.string(),
      cardinality: z.string(),
      aggregate_type: z.string().optional(),
      write_type: z.string().optional(),
    }),
  ),
  vertexlabels: z.array(label.extend({ id_strategy: z.string(), primary_keys: names })),
  edgelabels: z.array(
    label.extend({
      edgelabel_type: z.string().optional(),
      parent_label: z.string().optional(),
      source_label: z.string().nullish(),
      target_label: z.string().nullish(),
      links: z.array(z.record(z.string(), z.string())).default([]),
      sort_keys: names,
    }),
  ),
  indexlabels: z.array(
    element.extend({ base_value: z.string(), index_type: z.string(), fields: names }),
  ),
});
export type NativeSchema = z.infer<typeof nativeSchema>;
export type NativeElement = z.infer<typeof element>;

export const KINDS = ['propertykeys', 'vertexlabels', 'edgelabels', 'indexlabels'] as const;
export type Kind = (typeof KINDS)[number];

export function elementsOf(schema: NativeSchema): NativeElement[] {
  return KINDS.flatMap((kind): NativeElement[] => schema[kind]);
}

export function schemaRoute(graph: GraphName, kind: Kind, name?: string): string {
  const route = `${graphRoute(graph)}/schema/${kind}`;
  return name === undefined ? route : `${route}/${encodeURIComponent(name)}`;
}

/** The cache has four arrays, and each can double twice. */
const MOST_OVERFLOWS = 8;

/** The schema in this server's cache. It opens the graph if the server has not. */
export async function readSchema(
  server: Server,
  graph: GraphName,
  signal: AbortSignal,
): Promise<NativeSchema> {
  for (let left = MOST_OVERFLOWS; ; left--) {
    try {
      return await server.get(`${graphRoute(graph)}/schema`, nativeSchema, signal);
    } catch (error) {
      if (left === 0 || !OVERFLOW.test(messageOf(error))) throw error;
    }
  }
}

export function isDisabled({ status }: NativeElement): boolean {
  return status === 'DELETING' || status === 'UNDELETED';
}

import { z } from 'zod';
import { clusterName, graphName, revision, spaceName, timestamp } from './names.ts';

export const clusterSettings = z.strictObject({
  observe: z.boolean().describe('Show and alert, but change nothing.'),
  routeToUnknown: z.boolean().describe('Send traffic to replicas with no agent.'),
  routing: z
    .enum(['balanced', 'pinned'])
    .describe('`pinned` keeps each graph on one replica, for engines with per-server caches.'),
  markers: z
    .enum(['none', 'created', 'all'])
    .describe('The graphs in which a refresh may write a marker key.'),
});
export type ClusterSettings = z.infer<typeof clusterSettings>;

export const DEFAULT_SETTINGS: ClusterSettings = {
  observe: false,
  routeToUnknown: false,
  routing: 'balanced',
  markers: 'created',
};

export const engineName = z.string().regex(/^[a-z]{1,32}$/, 'must be an engine name');

export const cluster = z
  .object({
    name: clusterName,
    engine: engineName,
    settings: clusterSettings,
    createdAt: timestamp,
  })
  .meta({ id: 'Cluster' });
export type Cluster = z.infer<typeof cluster>;

export const space = z.object({ cluster: clusterName, name: spaceName });
export type Space = z.infer<typeof space>;

/** A name whose graph was dropped lately: engines keep things under it, and may still list it. */
export const tombstone = z.object({
  cluster: clusterName,
  space: spaceName,
  name: graphName,
  revision,
  droppedAt: timestamp,
});
export type Tombstone = z.infer<typeof tombstone>;

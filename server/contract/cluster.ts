import { z } from 'zod';
import { merged } from '../engines/list.ts';
import {
  clusterName,
  graphName,
  memberId,
  message,
  revision,
  spaceName,
  timestamp,
  uid,
} from './names.ts';
import { guards } from './queries/guards.ts';

/** Every cluster has those of all engines, and each engine reads only its own. */
export const ENGINE_SETTINGS = merged('settings');
type Declared = typeof ENGINE_SETTINGS;
type Each<Part extends 'schema' | 'fallback'> = { [Name in keyof Declared]: Declared[Name][Part] };

function each<Part extends 'schema' | 'fallback'>(part: Part): Each<Part> {
  const entries = Object.entries(ENGINE_SETTINGS).map(([name, setting]) => [name, setting[part]]);
  return Object.fromEntries(entries) as Each<Part>;
}

export const clusterSettings = z.strictObject({
  observe: z.boolean().describe('Show and alert, but change nothing.'),
  routeToUnknown: z.boolean().describe('Send traffic to replicas with no agent.'),
  routing: z
    .enum(['balanced', 'pinned'])
    .describe('`pinned` keeps each graph on one replica, for engines with per-server caches.'),
  ...each('schema'),
});
export type ClusterSettings = z.infer<typeof clusterSettings>;

export const DEFAULT_SETTINGS: ClusterSettings = {
  observe: false,
  routeToUnknown: false,
  routing: 'balanced',
  ...each('fallback'),
};

/** The settings among other values, such as flags. */
export function settingsIn<Values extends Partial<ClusterSettings>>(
  values: Values,
): Pick<Values, keyof ClusterSettings> {
  const entries = clusterSettings.keyof().options.map((name) => [name, values[name]]);
  return Object.fromEntries(entries) as Pick<Values, keyof ClusterSettings>;
}

export const engineName = z.string().regex(/^[a-z]{1,32}$/, 'must be an engine name');

export const detachment = z.object({
  id: uid,
  since: timestamp,
  marked: z
    .array(memberId)
    .describe('The replicas that have yet to undo our changes, in turn. With none it is detached.'),
  skipped: z.array(memberId).describe('Those that had no live agent to do so.'),
  error: message.nullable().describe('Why the first of `marked` has not.'),
});
export type Detachment = z.infer<typeof detachment>;

export const cluster = z
  .object({
    name: clusterName,
    engine: engineName,
    settings: clusterSettings,
    createdAt: timestamp,
    detachment: detachment.nullable(),
    guards: guards.nullable().default(null),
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

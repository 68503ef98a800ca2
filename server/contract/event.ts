import { z } from 'zod';
import { ENGINE_EVENTS } from '../engines/list.ts';
import { alert } from './alert.ts';
import { cluster, space, tombstone } from './cluster.ts';
import { binding, graph } from './graph.ts';
import {
  actor,
  clusterName,
  graphName,
  memberId,
  revision,
  spaceName,
  timestamp,
  uid,
} from './names.ts';
import { operation } from './operation.ts';
import { gateway, replica } from './replica.ts';

export const entities = {
  cluster,
  space,
  replica,
  gateway,
  graph,
  binding,
  operation,
  tombstone,
  alert,
};
export type Entities = { [K in keyof typeof entities]: z.infer<(typeof entities)[K]> };
export type Kind = keyof Entities;
export const kind = z.enum(Object.keys(entities) as [Kind, ...Kind[]]);

/** An entity as it now is or, when `deleted`, as it last was. */
export type Change = { [K in Kind]: { kind: K; value: Entities[K]; deleted: boolean } }[Kind];

export const eventType = z.enum([
  'cluster.declared',
  'cluster.guarded',
  'cluster.detaching',
  'cluster.detached',
  'cluster.attached',
  'cluster.forgotten',
  'space.found',
  'replica.declared',
  'replica.joined',
  'replica.lost',
  'replica.left',
  'replica.overdue',
  'replica.diagnosed',
  'replica.drained',
  'replica.undrained',
  'replica.forgotten',
  ...ENGINE_EVENTS,
  'gateway.joined',
  'gateway.lost',
  'gateway.left',
  'graph.reserved',
  'graph.assigned',
  'graph.started',
  'graph.delayed',
  'graph.published',
  'graph.ready',
  'graph.adopted',
  'graph.failed',
  'graph.retried',
  'graph.schemaChanging',
  'graph.schemaChanged',
  'graph.schemaUnchanged',
  'graph.schemaRefused',
  'graph.indexChanging',
  'graph.indexChanged',
  'graph.sizing',
  'graph.guarded',
  'graph.dropping',
  'graph.dropRefused',
  'graph.deleted',
  'graph.released',
  'graph.dropped',
  'graph.rolledBack',
  'index.paused',
  'index.resumed',
  'index.modeChanged',
  'index.retried',
  'index.verifying',
  'index.repairing',
  'index.verified',
  'index.protecting',
  'binding.reported',
  'binding.retried',
  'binding.removed',
  'operation.changed',
  'operation.expired',
  'tombstone.set',
  'tombstone.expired',
  'alert.raised',
  'alert.updated',
  'alert.acknowledged',
  'alert.silenced',
  'alert.unmuted',
  'alert.resolved',
  'alert.expired',
]);
export type EventType = z.infer<typeof eventType>;

const eventHead = z.object({
  revision,
  id: uid,
  at: timestamp,
  actor: actor.describe('Who caused it.'),
  type: eventType,
  message: z.string().describe('What happened, in a sentence.'),
  cluster: clusterName,
  graph: uid.nullable(),
  space: spaceName.nullable(),
  name: graphName.nullable(),
  replica: memberId.nullable(),
});
export type Event = z.infer<typeof eventHead> & Change;

/** An event as history lists it. The watch adds the entity that changed. */
export const eventSummary = eventHead.extend({ kind }).meta({ id: 'Event' });
export type EventSummary = z.infer<typeof eventSummary>;

export const listedEvent = eventSummary.extend({
  folded: z
    .object({
      count: z.int(),
      from: timestamp,
      words: z.string().describe('What their messages share.'),
    })
    .optional()
    .describe('It stands for itself and earlier ones too.'),
});
export type ListedEvent = z.infer<typeof listedEvent>;

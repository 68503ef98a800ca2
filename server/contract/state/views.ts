import { z } from 'zod';
import { cluster } from '../cluster.ts';
import { fingerprint, graph } from '../graph.ts';
import { graphName, memberId, revision, spaceName, uid } from '../names.ts';
import { operation } from '../operation.ts';
import { gateway, replica, replicaState, vitals } from '../replica.ts';
import { graphSchema } from '../schema/schema.ts';
import { bindingState, bindingStatus, graphState, graphStatus } from './status.ts';

/** A graph in a list, without its spec and schema. */
export const graphRow = graph
  .pick({
    uid: true,
    cluster: true,
    space: true,
    name: true,
    origin: true,
    generation: true,
    createdAt: true,
  })
  .extend({ status: graphStatus });
export type GraphRow = z.infer<typeof graphRow>;

/** A graph in a long list or a matrix. Its errors are cut short. */
export const graphSummary = graphRow.omit({ status: true }).extend({
  ...graphStatus.omit({ replicas: true }).shape,
  bindings: z.record(memberId, bindingState).describe('By replica. Empty unless it is published.'),
  errors: z.record(memberId, z.string()).describe('By replica.'),
});
export type GraphSummary = z.infer<typeof graphSummary>;

export const graphView = graphRow
  .extend({
    ...graph.pick({ spec: true, schema: true, fingerprint: true, publishedAt: true }).shape,
    leftOut: z
      .array(z.object({ id: memberId, state: replicaState }))
      .describe('The replicas that a wait does not count.'),
    revision: revision.describe('The revision that this answer reflects.'),
  })
  .meta({ id: 'Graph' });
export type GraphView = z.infer<typeof graphView>;

export const operationView = operation
  .omit({ change: true })
  .extend({
    remainingMs: z.int().nullable().describe("An estimate, for an index operation's step."),
    waitsFor: z.string().nullable().describe('What keeps it from its next state, as a clause.'),
  })
  .meta({ id: 'Operation' });
export type OperationView = z.infer<typeof operationView>;

export const replicaView = replica
  .extend({
    state: replicaState,
    bindings: z.record(bindingState, z.int()).describe('Its published graphs, counted by state.'),
    vitals: vitals.nullable(),
    usedBy: z
      .array(z.string())
      .nullable()
      .describe('While it drains: what still uses it. With none it is safe to stop.'),
  })
  .meta({ id: 'Replica' });
export type ReplicaView = z.infer<typeof replicaView>;

/** One graph on one replica. `schema` is what a stale replica holds in place of the graph's. */
export const bindingView = bindingStatus.extend({
  graph: z.object({ uid, space: spaceName, name: graphName, generation: graph.shape.generation }),
  fingerprint: fingerprint.nullable(),
  schema: graphSchema.nullable(),
});
export type BindingView = z.infer<typeof bindingView>;

export const gatewayView = gateway.extend({ vitals: vitals.nullable() });
export type GatewayView = z.infer<typeof gatewayView>;

export const clusterView = cluster.extend({
  graphs: z.record(graphState, z.int()),
  replicas: z.record(replicaState, z.int()),
  missed: z.int().describe('The lost replicas that were neither drained first nor expected back.'),
  alerts: z.object({
    open: z.int(),
    unattended: z.int().describe('Neither acknowledged nor silenced.'),
  }),
});
export type ClusterView = z.infer<typeof clusterView>;

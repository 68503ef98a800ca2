import { z } from 'zod';
import { finding } from '../finding.ts';
import { bindingReport, fingerprint, graphSize } from '../graph.ts';
import { limits } from '../limits.ts';
import { graphName, message, revision, serverUrl, spaceName, text, uid } from '../names.ts';
import { progress } from '../operation.ts';
import { capabilities, replicaAddress, watchHealth } from '../replica.ts';
import { CLUSTER, done, inCluster, ofReplica, REPLICA } from '../api/route.ts';
import type { Route } from '../api/route.ts';
import { graphSchema } from '../schema/schema.ts';
import { graphConfig } from '../schema/spec.ts';
import { wantedGraphs } from '../traffic.ts';

export const proof = z.object({ schema: graphSchema, fingerprint });
export type Proof = z.infer<typeof proof>;

const report = bindingReport.extend({
  done: z
    .array(text(200))
    .max(10)
    .optional()
    .describe('What the agent changed on the server to bind it, for the history.'),
  authoritative: z
    .boolean()
    .describe(
      "Its schema is known to be the engine's newest, so a difference raises the generation.",
    ),
});
export type Report = z.infer<typeof report>;

const step = z.discriminatedUnion('step', [
  /** Asks leave to write to the engine. For a create it also says that the storage was absent. */
  z.object({ step: z.literal('start') }),
  /** The step of an index operation goes on. */
  z.object({ step: z.literal('progress'), progress, heldUp: message.nullable() }),
  /** It is done. A create and a schema change give the schema that they left. */
  z.object({ step: z.literal('done'), proof: proof.nullable() }),
  /** The engine refused; for a native call, what the gateway asked for did not happen. */
  z.object({ step: z.literal('refused'), error: message, proof: proof.nullable() }),
  /** The storage exists, and this create did not make it. */
  z.object({ step: z.literal('taken') }),
  /** It failed for now, and the agent will try again. */
  z.object({ step: z.literal('delayed'), error: message }),
]);
export type AgentStep = z.infer<typeof step>;

export const agentRoutes = {
  joinReplica: {
    method: 'PUT',
    path: `${REPLICA}/incarnation`,
    summary: 'Begin an incarnation of a replica, which voids its earlier reports',
    role: 'agent',
    repeat: 'always',
    params: ofReplica,
    body: replicaAddress.extend({
      dnsName: text(253).nullable().default(null),
      agentUrl: serverUrl.nullable().default(null),
      bootId: text(200).nullable().default(null),
      starting: z
        .boolean()
        .default(false)
        .describe('The server has not answered this agent yet, and has refused it nothing.'),
      storageLost: z
        .boolean()
        .optional()
        .describe('The error is of storage that all replicas share. The others must join again.'),
      incarnation: uid,
      watch: watchHealth,
      version: text(100).nullable(),
      capabilities: capabilities.nullable(),
      error: message
        .nullable()
        .describe('Why the server cannot be used. The replica is then lost.'),
    }),
    response: z.object({ ordinal: z.int().nullish() }),
  },
  renewReplica: {
    method: 'POST',
    path: `${REPLICA}/heartbeat`,
    summary: "Renew a replica's lease",
    role: 'agent',
    repeat: 'always',
    params: ofReplica,
    body: z.object({
      incarnation: uid,
      watch: watchHealth,
      findings: z.array(finding).max(100),
      scriptThreads: z.int32().positive().optional(),
    }),
    response: z.object({ wanted: wantedGraphs }),
  },
  reportBindings: {
    method: 'POST',
    path: `${REPLICA}/reports`,
    summary: 'Report bindings, and the graphs that a replica has let go',
    role: 'agent',
    repeat: 'always',
    params: ofReplica,
    body: z.object({
      incarnation: uid,
      reports: z.array(report).max(limits.reportsPerBatch),
      released: z.array(uid).max(limits.reportsPerBatch),
    }),
    response: done,
  },
  reportWork: {
    method: 'POST',
    path: `${REPLICA}/work`,
    summary: 'Take a fenced step in an operation',
    role: 'agent',
    repeat: 'always',
    params: ofReplica,
    body: z.object({
      incarnation: uid,
      graph: uid,
      work: uid.describe("The operation's id."),
      attempt: z.int(),
      report: step,
    }),
    response: z.object({
      config: graphConfig.describe("For the start of a create: the spec's, with its secrets."),
    }),
  },
  reportSize: {
    method: 'POST',
    path: `${REPLICA}/sizes`,
    summary: "Report a graph's size, which a plan has asked for",
    role: 'agent',
    repeat: 'always',
    params: ofReplica,
    body: z.object({ graph: uid, size: graphSize }),
    response: done,
  },
  adoptGraphs: {
    method: 'POST',
    path: `${CLUSTER}/adoptions`,
    summary: 'Adopt graphs that were found on the engine',
    role: 'agent',
    repeat: 'always',
    params: inCluster,
    body: z.object({
      revision: revision.describe(
        'A revision seen before the engine was asked. Names dropped since are skipped.',
      ),
      spaces: z.array(spaceName).max(limits.reportsPerBatch),
      graphs: z
        .array(z.object({ space: spaceName, name: graphName, uid: uid.optional() }))
        .max(limits.reportsPerBatch),
    }),
    response: done,
  },
} as const satisfies Record<string, Route>;

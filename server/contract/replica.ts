import { z } from 'zod';
import { merged } from '../engines/list.ts';
import { finding } from './finding.ts';
import {
  clusterName,
  memberId,
  message,
  revision,
  serverUrl,
  text,
  timestamp,
  uid,
} from './names.ts';
import { anyBackend } from './schema/spec.ts';
import { traffic } from './traffic.ts';

/** What was observed of a replica. Parts read these and never ask which engine it has. */
export const capabilities = z.object({
  provisions: z.boolean().describe('It may create, drop and change schema, and runs the tasks.'),
  coherentSchema: z.boolean().describe('It never answers from a stale schema.'),
  fencedDeletes: z.boolean().describe('It deletes by uid, so a late delete harms no newer graph.'),
  serialDeletes: z
    .boolean()
    .optional()
    .describe('Two deletes at once can harm it. Absent means false.'),
  gremlinPort: z
    .boolean()
    .optional()
    .describe('Its agent reaches its Gremlin port. Absent means true.'),
  needsCoordinator: z
    .boolean()
    .optional()
    .describe('It cannot run once its cluster is detached. Absent means false.'),
  atomicIndexWork: z
    .boolean()
    .optional()
    .describe('No commit can exist without its index work. Absent means false.'),
  searchBackends: z
    .array(anyBackend)
    .optional()
    .describe('Where it can keep search indexes. Absent means nowhere.'),
});
export type Capabilities = z.infer<typeof capabilities>;

export const replicaAddress = z.object({ url: serverUrl, gremlinUrl: serverUrl.nullable() });

export const replica = replicaAddress.extend({
  cluster: clusterName,
  id: memberId,
  presence: z
    .enum(['live', 'silent', 'down', 'declared'])
    .describe(
      '`silent`: its lease ended. `down`: its agent cannot use the server. `declared`: it has no agent that can report.',
    ),
  since: timestamp.describe('When its presence last changed.'),
  draining: z.boolean(),
  drained: z
    .object({ at: timestamp, revision })
    .nullable()
    .default(null)
    .describe('When it was last drained.'),
  planned: z
    .enum(['start', 'restart', 'handover'])
    .nullable()
    .describe(
      'Why its absence is no fault, for a while. `start`: its server has yet to answer for the first time. `restart`: it is drained until its server has started again. `handover`: its agent was stopped.',
    ),
  dnsName: text(253)
    .nullable()
    .describe('The name under which its address was found, which its certificate has.'),
  agentUrl: serverUrl
    .nullable()
    .default(null)
    .describe('Where a gateway without a lease asks its agent about schemas.'),
  ordinal: z
    .int()
    .nullable()
    .default(null)
    .describe('The lowest number that no other replica had when its agent first joined.'),
  bootId: text(200).nullable().describe('Tells one run of its server from another.'),
  formerBoots: z
    .array(text(200))
    .default([])
    .describe('The last runs of its server that another has replaced, the newest first.'),
  incarnation: uid.nullable(),
  predecessor: uid
    .nullable()
    .describe(
      'The incarnation before, if only the agent has changed. Gateways may fall back on its reports.',
    ),
  version: text(100).nullable(),
  capabilities: capabilities.nullable(),
  error: message.nullable(),
  findings: z.array(finding),
  scriptThreads: z
    .int32()
    .positive()
    .nullable()
    .default(null)
    .describe('How many scripts its server runs at once, outside sessions.'),
  ...merged('replicaFields'),
});
export type Replica = z.infer<typeof replica>;

export const replicaState = z.enum([
  /** Its agent holds a lease, and the server answers. */
  'live',
  /** It is live, but gets no traffic, and no wait counts it. */
  'draining',
  /** Its agent is silent, or cannot use the server. */
  'lost',
  /** It is declared, and has never had an agent. */
  'unknown',
]);
export type ReplicaState = z.infer<typeof replicaState>;

export function stateOfReplica({ presence, draining }: Replica): ReplicaState {
  if (presence === 'declared') return 'unknown';
  if (presence !== 'live') return 'lost';
  return draining ? 'draining' : 'live';
}

/** Whether its absence is a fault. One that was drained first, or is expected, was meant to be away. */
export function isMissed({ presence, draining, planned }: Replica): boolean {
  return (presence === 'silent' || presence === 'down') && !draining && !planned;
}

/** Why writes to these replicas cannot be `deferred`, or undefined when they can. */
export function whyNotDeferred(replicas: readonly Replica[]): string | undefined {
  const lacking = replicas.find(({ capabilities }) => !capabilities?.atomicIndexWork);
  if (lacking?.capabilities?.searchBackends?.includes('engine'))
    return "Whether this engine's indexes can be deferred depends on each graph's settings. Create the graph as direct, and then set the mode of its indexes.";
  return (
    lacking &&
    `The mode deferred needs the capability atomicIndexWork, which ${lacking.id} lacks: a commit there could exist without its index work, and would never become searchable. Use the mode direct.`
  );
}

export const gateway = z.object({
  cluster: clusterName,
  id: memberId,
  url: serverUrl,
  presence: z.enum(['live', 'silent']),
  since: timestamp,
});
export type Gateway = z.infer<typeof gateway>;

/** A place in the history of events. The id tells one history from another. */
export const position = z.object({ revision, id: uid });
export type Position = z.infer<typeof position>;

export const watchHealth = z.object({
  connected: z.boolean(),
  position: position.nullable(),
  reconnects: z.int32().nonnegative(),
});
export type WatchHealth = z.infer<typeof watchHealth>;

/** The last heartbeat of a replica or a gateway. It changes too often to be an event. */
export const vitals = z.object({
  cluster: clusterName,
  role: z.enum(['replica', 'gateway']),
  id: memberId,
  seenAt: timestamp,
  connected: z.boolean().describe('Whether its watch is connected.'),
  reconnects: z.int(),
  revision: revision.describe('The revision that it acts on; 0 when that is of another history.'),
  lagMs: z.int().describe('The age of the oldest event that it had not seen at that heartbeat.'),
  traffic: traffic.nullable().describe('Null for a replica.'),
});
export type Vitals = z.infer<typeof vitals>;

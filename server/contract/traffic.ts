import { z } from 'zod';
import { graphName, memberId, spaceName } from './names.ts';

export const MOST_WANTED = 100;

export const wantedGraphs = z
  .array(z.object({ space: spaceName, name: graphName }))
  .max(MOST_WANTED)
  .optional()
  .describe('Graphs for which requests are held. Agents bind them first.');

const count = z.int().nonnegative();

const rates = z.object({
  requestsPerSecond: z.number().nonnegative().describe('Over the last five seconds.'),
  errorsPerSecond: z.number().nonnegative().describe('Those that ended with a status of 5xx.'),
});
export type Rates = z.infer<typeof rates>;

const replicaTraffic = rates.extend({
  id: memberId,
  open: count.describe('Requests that it has yet to answer.'),
  sessions: count.describe('Gremlin sessions, which stay on it while it drains.'),
  held: count.describe('Requests that wait for it. One request may wait for several replicas.'),
});
export type ReplicaTraffic = z.infer<typeof replicaTraffic>;

/** What a gateway is doing, counted when it read the revision that it acknowledges. */
export const traffic = rates
  .extend({
    held: count,
    sockets: count.describe("Clients' WebSockets."),
    replicas: z.array(replicaTraffic),
    wanted: wantedGraphs,
  })
  .meta({ id: 'Traffic' });
export type Traffic = z.infer<typeof traffic>;

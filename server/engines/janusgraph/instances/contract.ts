import { z } from 'zod';
import { message, text, timestamp, uid } from '../../../contract/names.ts';

/** One killed server leaves an instance in each graph. Those beyond this show as the first are closed. */
export const INSTANCES_SHOWN = 200;

export const instanceId = text(300).min(1);

/** A process's entry in a graph that it has opened, which no running server claims. */
export const deadInstance = z.object({
  id: instanceId,
  graph: text(300).describe("The engine's name for the graph, which may be one of its own."),
  openedAt: timestamp,
  proven: z
    .boolean()
    .optional()
    .describe('Its process is known to have been replaced, so it is closed unasked.'),
  stuckIndexes: z.array(text(300)).describe('The indexes of that graph that are INSTALLED.'),
});
export type DeadInstance = z.infer<typeof deadInstance>;

export const instanceIds = z.array(instanceId).min(1).max(INSTANCES_SHOWN);

export const closingOutcome = z.object({
  closed: z.array(instanceId).max(INSTANCES_SHOWN),
  error: message.nullable(),
  refused: z.boolean().describe('The error will last until something changes.'),
});
export type ClosingOutcome = z.infer<typeof closingOutcome>;

/** An operator's request to close instances, which one replica's agent carries out. */
export const closing = z.object({
  id: uid,
  incarnation: uid,
  instances: instanceIds,
  askedAt: timestamp,
  outcome: closingOutcome.nullable(),
});
export type Closing = z.infer<typeof closing>;

/** A request that is older is no longer begun, and another may take its place. */
export const CLOSING_MS = 2 * 60_000;

/** The part of a replica that tells of instances. */
export interface Witness {
  presence: string;
  findings: { kind: string; instances?: DeadInstance[] | undefined }[];
  closing?: Closing | null | undefined;
}

/** What any live replica reports, as each sees only the graphs that it has open. */
export function deadInstances(replicas: readonly Witness[]): DeadInstance[] {
  const found = new Map<string, DeadInstance>();
  for (const { presence, findings } of replicas) {
    if (presence !== 'live') continue;
    for (const instance of findings.flatMap(({ instances = [] }) => instances))
      found.set(`${instance.graph} ${instance.id}`, instance);
  }
  // The other replicas go on reporting what one has closed, until they next look.
  const closings = replicas.flatMap(({ closing }) => closing ?? []);
  const isClosed = ({ id, openedAt }: DeadInstance): boolean =>
    closings.some(
      ({ outcome, askedAt, instances }) =>
        openedAt < askedAt && outcome?.error === null && instances.includes(id),
    );
  return [...found]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([, instance]) => (isClosed(instance) ? [] : [instance]));
}

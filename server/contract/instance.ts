import { z } from 'zod';
import { message, text, timestamp, uid } from './names.ts';

/** One killed server leaves an instance in each graph. Those beyond this show as the first are closed. */
export const INSTANCES_SHOWN = 200;

export const instanceId = text(300).min(1);

/** A process's entry in a graph that it has opened, which no running server claims. */
export const deadInstance = z.object({
  id: instanceId,
  graph: text(300).describe("The engine's name for the graph, which may be one of its own."),
  openedAt: timestamp,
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

const NAMED = 3;

function some(names: string[]): string {
  const more = names.length > NAMED ? ` and ${names.length - NAMED} more` : '';
  return names.slice(0, NAMED).join(', ') + more;
}

/** The words of both the alert and `doctor`. */
export function wordsOfDead(instances: DeadInstance[]): { summary: string; detail: string } {
  const worstFirst = instances.toSorted((a, b) => b.stuckIndexes.length - a.stuckIndexes.length);
  const named = some(worstFirst.map(({ id, graph }) => `${id} (${graph})`));
  const stuck = new Set(
    instances.flatMap(({ graph, stuckIndexes }) =>
      stuckIndexes.map((name) => `${name} (${graph})`),
    ),
  );
  const [noun, verb] = instances.length === 1 ? ['instance', 'is'] : ['instances', 'are'];
  return {
    summary: `The ${noun} ${named} ${verb} open, and claimed by no running server.`,
    detail:
      stuck.size > 0
        ? `These indexes are stuck in INSTALLED, and no query uses them: ${some([...stuck])}.`
        : 'An index that is added to such a graph stays INSTALLED, and the graph cannot be dropped.',
  };
}

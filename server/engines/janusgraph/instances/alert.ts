import { deadInstances } from './contract.ts';
import type { DeadInstance, Witness } from './contract.ts';
import type { AlertWords } from '../../descriptor.ts';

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

/** One alert for the cluster, as one killed server leaves an instance in every graph. */
export function alertOfDead(replicas: readonly Witness[]): AlertWords | undefined {
  const beingClosed = replicas.flatMap(({ closing }) =>
    closing?.outcome === null ? closing.instances : [],
  );
  const instances = deadInstances(replicas).filter(
    ({ id, proven }) => !proven || !beingClosed.includes(id),
  );
  const advice =
    'A server that is killed leaves its instances open. If no other program has these graphs open, close them.';
  return instances.length ? { ...wordsOfDead(instances), advice } : undefined;
}

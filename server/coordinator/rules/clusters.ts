import { isDeepStrictEqual } from 'node:util';
import { DEFAULT_SETTINGS } from '../../contract/cluster.ts';
import { DEFAULT_SPACE } from '../../contract/names.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { Draft } from '../draft.ts';
import { declareReplica } from './replicas.ts';

/** Says whether the cluster is new. */
export function declareCluster(
  draft: Draft,
  asked: RouteRequest<'declareCluster'>['body'],
): boolean {
  const { name, state } = draft;
  const was = state.cluster;
  if (was && was.engine !== asked.engine) {
    throw new ProblemError(
      'conflict',
      `The cluster "${name}" runs the engine ${was.engine}, not ${asked.engine}. Choose another cluster name or data folder.`,
    );
  }
  const settings = { ...DEFAULT_SETTINGS, ...was?.settings, ...asked.settings };
  // Only `attach` ends a detach, so that a restart with the old settings does not.
  if (was?.detachment) settings.observe = true;
  if (!isDeepStrictEqual(settings, was?.settings)) {
    const cluster = {
      name,
      engine: asked.engine,
      createdAt: draft.at,
      detachment: null,
      guards: null,
      ...was,
      settings,
    };
    const message = was
      ? `The settings of ${name} were changed.`
      : `The cluster ${name} was declared.`;
    draft.put('cluster.declared', 'cluster', cluster, message);
  }
  noteSpace(draft, DEFAULT_SPACE);
  for (const replica of asked.replicas) declareReplica(draft, replica);
  return !was;
}

export function noteSpace(draft: Draft, name: string): void {
  if (draft.state.spaces.has(name)) return;
  draft.put(
    'space.found',
    'space',
    { cluster: draft.name, name },
    `The graph space ${name} is known.`,
  );
}

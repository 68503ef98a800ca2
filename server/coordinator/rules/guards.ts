import { isDeepStrictEqual } from 'node:util';
import { ProblemError } from '../../contract/api/problem.ts';
import { formatDuration } from '../../contract/duration.ts';
import { limits } from '../../contract/limits.ts';
import { graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import { isBlocked, NO_GUARDS } from '../../contract/queries/guards.ts';
import type { Guards, GuardSettings } from '../../contract/queries/guards.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import type { Draft } from '../draft.ts';
import { requireGraph } from './lookup.ts';

/** Without a graph, the cluster's. */
export function guardsOf(state: ClusterState, graph: GraphName | undefined): Guards {
  return (graph ? requireGraph(state, graph) : state.cluster)?.guards ?? NO_GUARDS;
}

function change(
  draft: Draft,
  name: GraphName | undefined,
  changed: Partial<Guards>,
  words: string,
): Guards {
  const was = guardsOf(draft.state, name);
  const now = { ...was, ...changed };
  if (isDeepStrictEqual(now, was)) return was;
  const guards = isDeepStrictEqual(now, NO_GUARDS) ? null : now;
  if (name)
    draft.put(
      'graph.guarded',
      'graph',
      { ...requireGraph(draft.state, name), guards },
      `On ${graphPath(name)}, ${words}.`,
    );
  else
    draft.put(
      'cluster.guarded',
      'cluster',
      { ...draft.cluster, guards },
      `On every graph, ${words}.`,
    );
  return now;
}

export function setGuards(
  draft: Draft,
  graph: GraphName | undefined,
  settings: Partial<GuardSettings>,
): Guards {
  const { deadlineMs, concurrency, spareThread } = settings;
  const words = Object.entries({
    'the deadline': deadlineMs && formatDuration(deadlineMs),
    'the cap on running requests': concurrency,
    'the spare thread':
      typeof spareThread === 'boolean' ? (spareThread ? 'on' : 'off') : spareThread,
  }).flatMap(([what, value]) => (value === undefined ? [] : `${what} is ${value ?? 'not set'}`));
  return change(draft, graph, settings, words.join(', and '));
}

export function blockDigest(
  draft: Draft,
  graph: GraphName | undefined,
  digest: string,
  shape: string | null,
): Guards {
  const was = guardsOf(draft.state, graph);
  if (isBlocked(digest, { guards: was })) return was;
  if (was.blocked.length >= limits.blockedDigests)
    throw new ProblemError(
      'conflict',
      `At most ${limits.blockedDigests} digests can be blocked here. Unblock one first.`,
    );
  const blocked = [...was.blocked, { digest, shape, by: draft.actor, at: draft.at }];
  return change(draft, graph, { blocked }, `the digest ${digest} is blocked`);
}

export function unblockDigest(draft: Draft, graph: GraphName | undefined, digest: string): Guards {
  if (graph && isBlocked(digest, draft.state.cluster))
    throw new ProblemError(
      'conflict',
      `The digest ${digest} is blocked on the whole cluster. Unblock it there first.`,
    );
  const blocked = guardsOf(draft.state, graph).blocked.filter((block) => block.digest !== digest);
  return change(draft, graph, { blocked }, `the digest ${digest} is no longer blocked`);
}

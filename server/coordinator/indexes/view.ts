import type { Graph } from '../../contract/graph.ts';
import { whyUnprotected } from '../../contract/indexes/protection.ts';
import { drainMsOf, stateOfIndex } from '../../contract/indexes/status.ts';
import type { IndexView } from '../../contract/indexes/status.ts';
import type { IndexStatus } from '../../store/index-work/status.ts';
import type { Rates } from './flow.ts';

export function viewOfIndex(
  status: IndexStatus,
  graph: Graph,
  rates: Rates,
  at: string,
): IndexView {
  const { id, cluster, name, definition, backend, mode, paused, lastError, lastErrorAt } = status;
  const followed = backend === 'engine';
  const lagMs = (followed ? status.follower?.lagMs : null) ?? null;
  const sample = { at, backlog: status.backlog, oldestMs: status.oldestMs, ...rates, lagMs };
  const unprotected = followed ? whyUnprotected(status) : null;
  const { refusal, refusedAt } = status;
  const facts = {
    paused,
    ...sample,
    refusal: refusal && refusedAt ? { message: refusal, since: refusedAt } : null,
    unprotected,
    drainMs: (sample.backlog ? paused : unprotected) ? null : drainMsOf(sample),
    deadLetters: status.deadLetters,
    indexers: status.indexers,
    lastError:
      lastError === null || lastErrorAt === null
        ? null
        : { message: lastError, at: lastErrorAt, ongoing: status.failing },
    fill:
      status.phase === 'ready' ? null : { scanned: status.fillScanned, total: status.fillTotal },
    verify: status.verify,
  };
  return {
    uid: id,
    cluster,
    graph: { uid: graph.uid, space: graph.space, name: graph.name },
    name,
    on: definition.on,
    label: definition.label ?? null,
    properties: definition.properties,
    backend,
    mode,
    exclusive: status.exclusive,
    whyNotDeferred: status.whyNotDeferred,
    state: stateOfIndex(facts),
    ...facts,
    createdAt: status.createdAt,
  };
}

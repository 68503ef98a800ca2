import { differencesOf } from '../../contract/indexes/status.ts';
import type { IndexVerify, IndexView } from '../../contract/indexes/status.ts';
import { graphPath } from '../../contract/names.ts';
import type { Log } from '../../runtime/log.ts';
import { repeat } from '../../runtime/repeat.ts';
import { markTold } from '../../store/index-work/verifies.ts';
import type { Context } from '../context.ts';
import { COORDINATOR } from '../draft.ts';

/** Forgetting one only costs a statement. */
const TOLD_KEPT = 10_000;

function wordsOf({ name, graph }: IndexView, verify: IndexVerify): string {
  const { repair, routine, missing, stale, orphaned, spared } = verify;
  const found = `${missing} missing, ${stale} stale and ${orphaned} orphaned documents`;
  const queued = repair ? `, and queued ${differencesOf(verify) - spared} to be mended` : '';
  return `A ${routine ? 'routine ' : ''}verify found ${found} in the index "${name}" of ${graphPath(graph)}${queued}.`;
}

/** Puts each verify that found a difference in the history, as the next one replaces its result. */
export function tellOfVerifies(
  { indexes, ledger }: Context,
  log: Log,
  signal: AbortSignal,
): Promise<void> {
  /** By the verify's id. One that is told twice is recorded once. */
  const untold = new Map<string, [IndexView, IndexVerify]>();
  const told = new Set<string>();
  indexes.listen((_, changed) => {
    for (const index of changed) {
      const { verify } = index;
      // Spared orphans are found again each time, and have an alert.
      if (verify?.state === 'done' && differencesOf(verify) > verify.spared && !told.has(verify.id))
        untold.set(verify.id, [index, verify]);
    }
  });

  async function tell(): Promise<void> {
    for (const [index, verify] of untold.values()) {
      if (ledger.clusters.has(index.cluster))
        await ledger.decideWith(
          index.cluster,
          COORDINATOR,
          (sql) => markTold(sql, index.uid, verify.id),
          (draft, first) => {
            const graph = draft.state.graphs.get(index.graph.uid);
            if (graph && first) draft.put('index.verified', 'graph', graph, wordsOf(index, verify));
          },
        );
      if (told.size === TOLD_KEPT) told.clear();
      told.add(verify.id);
      untold.delete(verify.id);
    }
  }
  return repeat('recording verifies', 500, tell, log, signal);
}

import { randomUUID } from 'node:crypto';
import { graphPath } from '../../contract/names.ts';
import type { Draft } from '../draft.ts';
import { blankGraph } from './creation.ts';

/** A replica's findings may be this old, so one that has just let go is not asked again. */
const FINDINGS_LAG_MS = 70_000;

/**
 * A replica that was lost during a drop of ours was not asked to let go, and its server may not have heard.
 * The name is reserved again while it does, because a release may delete by name.
 */
export function resumeMissedDrops(draft: Draft): void {
  const { state } = draft;
  if (state.cluster?.settings.observe || state.cluster?.detachment) return;
  const missed = state
    .replicaList()
    .flatMap(({ id, presence, findings }) =>
      findings.flatMap(({ kind, graph: name }) =>
        presence === 'live' && kind === 'dropMissed' && name
          ? [{ id, name, path: graphPath(name) }]
          : [],
      ),
    );
  for (const { name, path } of missed) {
    const tombstone = state.tombstones.get(path);
    if (state.graphNamed(name) || !tombstone || draft.age(tombstone.droppedAt) < FINDINGS_LAG_MS)
      continue;
    const unreleased = missed.filter((one) => one.path === path).map(({ id }) => id);
    const blank = blankGraph(draft, name, randomUUID());
    const message = `The drop of ${path} was missed by ${unreleased.join(', ')}, and is being finished.`;
    draft.put('graph.deleted', 'graph', { ...blank, phase: 'releasing', unreleased }, message);
  }
}

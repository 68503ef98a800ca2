import { randomUUID } from 'node:crypto';
import { graphPath } from '../../contract/names.ts';
import type { Draft } from '../draft.ts';
import { blankGraph } from './creation.ts';

/** A replica's findings may be this old, so one that has just let go is not asked again. */
const FINDINGS_LAG_MS = 30_000;

/**
 * A replica that was lost during a drop of ours was not asked to let go, and its server may not have heard.
 * The name is reserved again while it does, because a release may delete by name.
 */
export function resumeMissedDrops(draft: Draft): void {
  const { state } = draft;
  if (state.cluster?.settings.observe || state.cluster?.detachment) return;
  for (const { id, presence, findings } of state.replicaList()) {
    for (const { kind, graph: name } of findings) {
      if (presence !== 'live' || kind !== 'dropMissed' || !name || state.graphNamed(name)) continue;
      const tombstone = state.tombstones.get(graphPath(name));
      if (!tombstone || draft.age(tombstone.droppedAt) < FINDINGS_LAG_MS) continue;
      const blank = blankGraph(draft, name, randomUUID());
      const message = `${id} missed the drop of ${graphPath(name)}, and is releasing it now.`;
      draft.put(
        'graph.deleted',
        'graph',
        { ...blank, phase: 'releasing', unreleased: [id] },
        message,
      );
    }
  }
}

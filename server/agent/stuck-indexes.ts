import type { Finding } from '../contract/finding.ts';
import type { Graph } from '../contract/graph.ts';
import { asMessage, graphPath } from '../contract/names.ts';
import { messageOf } from '../runtime/errors.ts';
import type { Parts } from './parts.ts';

/** Somebody may be taking an index through the engine's own steps. */
const PATIENCE_MS = 30_000;
const LOOK_MS = 20_000;
const MOST_GRAPHS = 20;

/** Gives a check for the indexes that have been unfinished for a while, and that nothing is finishing. */
export function stuckIndexFinder({
  admin,
  mirror,
}: Parts): (signal: AbortSignal) => Promise<Finding[]> {
  let watched = new Map<string, { dueAt: number; why?: string | undefined }>();

  return async (signal) => {
    const before = watched;
    const findings: Finding[] = [];
    watched = new Map();

    async function whyStuck(graph: Graph, name: string): Promise<string | undefined> {
      const key = `${graph.uid} ${name}`;
      const seen = before.get(key) ?? { dueAt: performance.now() + PATIENCE_MS };
      watched.set(key, seen);
      if (performance.now() < seen.dueAt && !('why' in seen)) return undefined;
      const ours = mirror.state.operationsOn(graph.uid).find(({ index }) => index?.name === name);
      if (ours) return (seen.why = ours.error ?? undefined);
      if (performance.now() < seen.dueAt) return seen.why;
      seen.dueAt = performance.now() + LOOK_MS;
      return (seen.why = await admin.indexes?.whyStuck(graph, name, signal).catch(messageOf));
    }

    for (const graph of mirror.state.graphs.values()) {
      if (
        !graph.schema?.unfinished ||
        graph.phase !== 'published' ||
        findings.length === MOST_GRAPHS
      )
        continue;
      for (const [name, { disabled }] of Object.entries(graph.schema.unfinished)) {
        const why = disabled ? undefined : await whyStuck(graph, name);
        if (why === undefined) continue;
        findings.push({
          kind: 'indexStuck',
          severity: 'warning',
          summary: asMessage(
            `The index ${name} of ${graphPath(graph)} is stuck, and no query uses it.`,
          ),
          detail: asMessage(why),
          advice:
            'Finish it, which also rolls back the transactions that hold it up. Or drop it, if nobody needs it.',
          graph: { space: graph.space, name: graph.name },
        });
        break;
      }
    }
    return findings;
  };
}

import { isBlocked } from '../../../contract/queries/guards.ts';
import type { Jump } from '../../../store/queries/jumps.ts';
import { measured } from '../condition.ts';
import type { Condition } from '../condition.ts';
import { collect, gather, graphsOf } from '../crowd.ts';

const kind = 'digestJumped';
/** The minutes that a jump is measured over may still hold an outage that ended this long ago. */
const AFTER_OUTAGE_MS = 150_000;

const percent = (share: number): string => `${Math.round(100 * share)}%`;

function figuresOf({ slower, meanMs, usualMs, errorShare, usualErrorShare }: Jump): string {
  return slower
    ? `It took ${Math.round(meanMs)} ms on average, against ${Math.round(usualMs)} ms in the hour before.`
    : `${percent(errorShare)} failed, against ${percent(usualErrorShare)} in the hour before.`;
}

export const digestJumped = measured(
  kind,
  ({ jumps }) => jumps,
  (draft, evidence) => {
    const { cluster, alerts } = draft.state;
    // When a part is lost every digest jumps, and that has its own alert.
    const outage = [...alerts.values()].some(
      ({ severity, resolvedAt }) =>
        severity === 'critical' && draft.age(resolvedAt ?? draft.at) < AFTER_OUTAGE_MS,
    );
    const found = collect(
      outage ? [] : (evidence.jumps?.jumps ?? []),
      (jump): Condition | undefined => {
        const graph = jump.cluster === draft.name ? draft.state.graphAt(jump.graph) : undefined;
        if (
          graph?.phase !== 'published' ||
          isBlocked(jump.digest, graph) ||
          isBlocked(jump.digest, cluster)
        )
          return undefined;
        return {
          kind,
          graph: { space: graph.space, name: graph.name },
          summary: `Requests with the digest ${jump.digest} on ${jump.graph} ${jump.slower ? 'have become slow' : 'have begun to fail'}.`,
          detail: jump.shape,
          advice: `${figuresOf(jump)} See who sends it under Queries, or with "graphwarden query digests". If it harms others, block it.`,
          since: draft.at,
          sampled: true,
        };
      },
    );
    return gather(found, evidence, { kind }, () => ({
      summary: `Requests have become slow or begun to fail on ${graphsOf(found)}.`,
      sampled: true,
    }));
  },
);

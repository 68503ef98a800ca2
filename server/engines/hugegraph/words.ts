// HugeGraph's own words, which both the gateway and the agent use.
import type { GraphName } from '../../contract/names.ts';

/** A drop is refused unless its `confirm_message` is this. */
export const CONFIRM_DROP = "I'm sure to drop the graph";

/** The statuses of a task that will not run any more. */
export const ENDED_TASKS = new Set(['success', 'failed', 'cancelled']);

/** A graph's name among a server's Gremlin bindings. Its traversal source has `__g_` in front. */
export function bindingName({ space, name }: GraphName): string {
  return `${space}-${name}`;
}

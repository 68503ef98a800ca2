import type { GraphName } from '../../../contract/names.ts';
import type { Server } from '../client/server.ts';
import { graphRoute } from '../client/server.ts';
import { purgeSchema } from '../schema/write-schema.ts';

const CONFIRM = encodeURIComponent("I'm sure to delete all data");

/**
 * Leaves a graph with no data and no schema. A drop leaves the schema in PD under the graph's name, and one that
 * was interrupted leaves the data. What other servers have cached goes when they are tuned and refreshed.
 */
export async function makeEmpty(
  master: Server,
  graph: GraphName,
  signal: AbortSignal,
): Promise<void> {
  // Deleting a label deletes its elements one by one, which a clear makes needless.
  await master.write(
    'DELETE',
    `${graphRoute(graph)}/clear?confirm_message=${CONFIRM}`,
    undefined,
    signal,
  );
  await purgeSchema(master, graph, signal);
}

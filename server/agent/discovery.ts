import { limits } from '../contract/limits.ts';
import { graphName, spaceName } from '../contract/names.ts';
import type { Parts } from './parts.ts';

/** Has the coordinator adopt the graphs and graph spaces that the engine has and it does not know. */
export async function discover(
  { api, admin, mirror, session }: Parts,
  signal: AbortSignal,
): Promise<void> {
  const revision = mirror.health.position?.revision;
  if (revision === undefined || !mirror.health.connected) return;
  const listing = await admin.list(signal);
  const { state } = mirror;
  const spaces = listing.spaces
    .filter((space) => !state.spaces.has(space) && spaceName.safeParse(space).success)
    .slice(0, limits.reportsPerBatch);
  const graphs = listing.graphs.filter(
    (graph) =>
      !state.graphNamed(graph) &&
      spaceName.safeParse(graph.space).success &&
      graphName.safeParse(graph.name).success,
  );
  while (spaces.length || graphs.length) {
    const body = {
      revision,
      spaces: spaces.splice(0),
      graphs: graphs.splice(0, limits.reportsPerBatch),
    };
    await api.adoptGraphs({ params: { cluster: session.params.cluster }, body, signal });
  }
}

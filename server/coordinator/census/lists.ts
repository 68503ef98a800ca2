import type { Graph } from '../../contract/graph.ts';
import type { Page } from '../../contract/api/route.ts';
import { DEFAULT_SPACE } from '../../contract/names.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import { bindingState, graphState } from '../../contract/state/status.ts';
import type { GraphState } from '../../contract/state/status.ts';
import type { BindingView } from '../../contract/state/views.ts';
import { among, decodeCursor, encodeCursor, natural, pageOfSorted } from '../paging.ts';
import { requireReplica } from '../rules/lookup.ts';
import { viewOfBinding } from '../views.ts';
import type { Census, Entry } from './census.ts';
import { tally } from './census.ts';

/** The whole name, then its beginning, then any part of it. */
function closeness({ graph }: Entry, search: string): number {
  const name = graph.name.toLowerCase();
  const wanted = search.slice(search.indexOf('/') + 1);
  return name === wanted ? 0 : name.startsWith(wanted) ? 1 : 2;
}

export function pageOfGraphs<View>(
  census: Census,
  query: RouteRequest<'listGraphs'>['query'],
  view: (graph: Graph) => View,
): Page<View> & { states: Record<GraphState, number> } {
  const search = query.search?.trim().toLowerCase() ?? '';
  const bySpaceToo = search.includes('/');
  const states = query.state?.split(',');
  const only = query.only && new Set(query.only.split(','));
  // Nearly every graph is in DEFAULT, which a few letters must not find.
  const skipped = ({ space }: Graph): number =>
    space === DEFAULT_SPACE && !bySpaceToo && search !== space.toLowerCase() ? space.length + 1 : 0;
  const matches = (query.sort === 'trouble' ? census.byTrouble : census.byName).filter(
    ({ graph, path }) =>
      (query.space === undefined || query.space === graph.space) &&
      (!only || only.has(graph.uid)) &&
      (!search || path.includes(search, skipped(graph))),
  );
  const counts = tally(graphState.options);
  for (const { cohort } of matches) counts[cohort.summary.state]++;
  const found = states
    ? matches.filter(({ cohort }) => states.includes(cohort.summary.state))
    : matches;
  if (query.sort === 'match') found.sort((a, b) => closeness(a, search) - closeness(b, search));
  const keyOf = {
    name: ({ key }: Entry) => key,
    trouble: ({ cohort, key }: Entry) => cohort.summary.rank + key,
    match: (entry: Entry) => closeness(entry, search) + entry.key,
  }[query.sort];
  return { ...pageOfSorted(found, query, keyOf, ({ graph }) => view(graph)), states: counts };
}

/** It counts a graph at a time, and looks at the bindings of only the graphs on the page. */
export function pageOfBindings(
  state: ClusterState,
  census: Census,
  query: RouteRequest<'listBindings'>['query'],
): Page<BindingView> {
  const asked = query.replica === undefined ? undefined : requireReplica(state, query.replica);
  const columns = state
    .replicaList()
    .map((replica, place) => ({ replica, place, key: natural(replica.id) }))
    .filter(({ replica }) => !asked || replica === asked)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const states = bindingState.options.filter((one) => among(query.state, one));
  const only = query.only && new Set(query.only.split(','));
  const onlyGraphs = only && new Set([...only].map((key) => key.split('/')[0]));

  const matchesIn = ({ graph, cohort }: Entry): typeof columns =>
    columns.filter(({ replica, place }) => {
      const found = cohort.summary.bindings[place];
      return found && states.includes(found) && (!only || only.has(`${graph.uid}/${replica.id}`));
    });
  function countIn(entry: Entry): number {
    if (onlyGraphs && !onlyGraphs.has(entry.graph.uid)) return 0;
    if (asked || only) return matchesIn(entry).length;
    return states.reduce((sum, one) => sum + entry.cohort.summary.tally[one], 0);
  }

  const after = query.cursor === undefined ? '' : decodeCursor(query.cursor);
  const items: BindingView[] = [];
  let [total, skip, last, more] = [0, query.offset, '', false];
  for (const entry of census.byName) {
    const count = countIn(entry);
    total += count;
    if (!count || more) continue;
    const holdsCursor = after.startsWith(entry.key);
    if (entry.key < after && !holdsCursor) continue;
    if (skip >= count && !holdsCursor) {
      skip -= count;
      continue;
    }
    for (const { replica, key } of matchesIn(entry)) {
      if (entry.key + key <= after) continue;
      if (skip > 0) skip--;
      else if (items.length === query.limit) more = true;
      else {
        items.push(viewOfBinding(state, entry.graph, replica));
        last = entry.key + key;
      }
    }
  }
  return { items, next: more ? encodeCursor(last) : null, total };
}

import type { Event } from '../../contract/event.ts';
import type { Graph } from '../../contract/graph.ts';
import { graphPath } from '../../contract/names.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import { bindingState, graphState } from '../../contract/state/status.ts';
import type { BindingState, GraphState } from '../../contract/state/status.ts';
import { natural, placeAfter } from '../paging.ts';

/** What a graph's status comes to, for filtering, ordering and counting. */
interface Summary {
  state: GraphState;
  /** Sorts as text, the worst first. */
  rank: string;
  /** In the order of `replicaList`. Empty unless it is published. */
  bindings: readonly BindingState[];
  /** `bindings`, counted. */
  tally: Record<BindingState, number>;
}

/** Graphs that stand alike whatever becomes of the replicas. A healthy cluster is one cohort. */
interface Cohort {
  signature: string;
  members: Set<Graph>;
  summary: Summary;
}

export interface Entry {
  graph: Graph;
  /** Its place among the names. */
  key: string;
  /** Its path in lower case, for searches. */
  path: string;
  cohort: Cohort;
}

const WORST_FIRST: GraphState[] = [
  'FAILED',
  'DEGRADED',
  'PENDING',
  'CREATING',
  'DROPPING',
  'READY',
];

export function tally<T extends string>(
  options: readonly T[],
  values: readonly T[] = [],
): Record<T, number> {
  const counts = {} as Record<T, number>;
  for (const option of options) counts[option] = 0;
  for (const value of values) counts[value]++;
  return counts;
}

/** Everything of a graph and its bindings that `statusOfGraph` derives a state from. */
function signatureOf(state: ClusterState, graph: Graph): string {
  const bindings = Array.from(
    state.bindingsOf(graph).values(),
    (one) =>
      `${one.replica} ${one.incarnation} ${one.state} ${one.generation === graph.generation}`,
  );
  return [graph.phase, graph.wasReady, graph.error === null, ...bindings.sort()].join();
}

function summarize(cluster: ClusterState, graph: Graph): Summary {
  const { state, ready, replicas } = cluster.statusOf(graph);
  const bindings = graph.phase === 'published' ? replicas.map((binding) => binding.state) : [];
  // A lost replica degrades every graph. The ones with more wrong than that still come first.
  const troubled = state === 'FAILED' || state === 'DEGRADED';
  return {
    state,
    rank: `${WORST_FIRST.indexOf(state)}${String(troubled ? ready : 0).padStart(4, '0')}`,
    bindings,
    tally: tally(bindingState.options, bindings),
  };
}

/**
 * One cluster's graphs, counted and in order. Events only mark what they touched, and the next read
 * looks at those graphs alone. After a change to a replica it looks at one graph of each cohort.
 */
export class Census {
  readonly #state: ClusterState;
  readonly #entries = new Map<string, Entry>();
  readonly #cohorts = new Map<string, Cohort>();
  readonly #byName: Entry[] = [];
  readonly #touched: Set<string>;
  #replicasChanged = false;
  #byTrouble: Entry[] | undefined;

  constructor(state: ClusterState) {
    this.#state = state;
    this.#touched = new Set(state.graphs.keys());
  }

  /** Takes a committed event of this cluster. */
  note(event: Event): void {
    if (event.kind === 'replica') this.#replicasChanged = true;
    else if (event.kind === 'binding') this.#touch(event.value.graph);
    else if (event.kind === 'graph') this.#touch(event.value.uid);
  }

  get graphs(): Record<GraphState, number> {
    this.#catchUp();
    const counts = tally(graphState.options);
    for (const { summary, members } of this.#cohorts.values())
      counts[summary.state] += members.size;
    return counts;
  }

  /** A replica's published graphs, counted by the state of their binding. */
  bindingsOn(replica: string): Record<BindingState, number> {
    this.#catchUp();
    const column = this.#state.replicaList().findIndex(({ id }) => id === replica);
    const counts = tally(bindingState.options);
    for (const { summary, members } of this.#cohorts.values()) {
      const state = summary.bindings[column];
      if (state) counts[state] += members.size;
    }
    return counts;
  }

  get byName(): readonly Entry[] {
    this.#catchUp();
    return this.#byName;
  }

  /** By `rank`, and then by name. */
  get byTrouble(): readonly Entry[] {
    this.#catchUp();
    if (this.#byTrouble) return this.#byTrouble;
    const ranks = new Map<string, Entry[]>();
    for (const entry of this.#byName) {
      const { rank } = entry.cohort.summary;
      if (!ranks.get(rank)?.push(entry)) ranks.set(rank, [entry]);
    }
    const groups = [...ranks.keys()].sort().map((rank) => ranks.get(rank) ?? []);
    return (this.#byTrouble = ([] as Entry[]).concat(...groups));
  }

  /** Graphs that come and go while nobody reads leave nothing behind. */
  #touch(uid: string): void {
    if (this.#entries.has(uid) || this.#state.graphs.has(uid)) this.#touched.add(uid);
    else this.#touched.delete(uid);
  }

  #catchUp(): void {
    if (!this.#touched.size && !this.#replicasChanged) return;
    for (const uid of this.#touched) this.#update(uid);
    for (const cohort of this.#replicasChanged ? this.#cohorts.values() : []) {
      const [graph] = cohort.members;
      if (graph) cohort.summary = summarize(this.#state, graph);
    }
    this.#touched.clear();
    this.#replicasChanged = false;
    this.#byTrouble = undefined;
  }

  #update(uid: string): void {
    const was = this.#entries.get(uid);
    const graph = this.#state.graphs.get(uid);
    if (was) {
      was.cohort.members.delete(was.graph);
      if (!was.cohort.members.size) this.#cohorts.delete(was.cohort.signature);
    }
    if (was && graph) Object.assign(was, { graph, cohort: this.#enrol(graph) });
    else if (was) {
      this.#entries.delete(uid);
      this.#byName.splice(this.#byName.indexOf(was), 1);
    } else if (graph) {
      const path = graphPath(graph);
      const entry = {
        graph,
        key: natural(path),
        path: path.toLowerCase(),
        cohort: this.#enrol(graph),
      };
      this.#entries.set(uid, entry);
      this.#byName.splice(
        placeAfter(this.#byName, entry.key, ({ key }) => key),
        0,
        entry,
      );
    }
  }

  #enrol(graph: Graph): Cohort {
    const signature = signatureOf(this.#state, graph);
    const cohort = this.#cohorts.get(signature) ?? {
      signature,
      members: new Set(),
      summary: summarize(this.#state, graph),
    };
    this.#cohorts.set(signature, cohort);
    cohort.members.add(graph);
    return cohort;
  }
}

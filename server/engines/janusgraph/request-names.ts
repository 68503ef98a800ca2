import { DEFAULT_SPACE, graphName } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import type { Query } from '../../gremlin/aliases.ts';
import { freeVariables, readScript } from '../../gremlin/script.ts';
import type { Script } from '../../gremlin/script.ts';
import type { Aim, Listed } from '../protocol.ts';

const SUFFIX = '_traversal';
const OPENS_GRAPH = /\bConfiguredGraphFactory\s*\.\s*open\s*\(\s*'(\d+)'\s*\)/g;
/** A script's `x.name` is more likely a session's variable than the graph `x`; `x.traversal()` is not. */
const GRAPH_MEMBERS = [
  ...['traversal', 'tx', 'newTransaction', 'buildTransaction', 'openManagement', 'addVertex'],
  ...['vertices', 'edges', 'query', 'indexQuery', 'multiQuery', 'io', 'variables', 'compute'],
];

const MANAGES = /\.\s*openManagement\s*\(/;
const DEFINES =
  /\.\s*(make(PropertyKey|VertexLabel|EdgeLabel)|build(Edge|Property)?Index|add(IndexKey|Properties|Connection)|changeName|setConsistency|setTTL)\s*\(/;
const COMMITS = /\.\s*commit\s*\(/;
/** These can outlast the lease of an operation. */
const WAITS = /\b(await(Graph|Relation)IndexStatus|updateIndex)\s*\(/;

function named(name: string): GraphName {
  return { space: DEFAULT_SPACE, name };
}

/** The graph that a name among the server's global bindings stands for, if it stands for any. */
export function graphOf(binding: string, listed: Listed): GraphName {
  if (listed(named(binding))) return named(binding);
  // The shipped start script binds `g` to `graph`, and its copies bind `g2` to `graph2`.
  const usual = named(binding.replace(/^g(?=\d*$)/, 'graph'));
  if (listed(usual)) return usual;
  return named(binding.endsWith(SUFFIX) ? binding.slice(0, -SUFFIX.length) : binding);
}

function* namedInScript(
  { code, strings }: Script,
  variables: Map<string, Set<string>>,
  { aliases, bindings }: Query,
  listed: Listed,
): Generator<GraphName> {
  for (const [name, members] of variables) {
    if (aliases.has(name) || bindings.has(name)) continue;
    const graph = graphOf(name, listed);
    const plausible = graph.name !== name || GRAPH_MEMBERS.some((member) => members.has(member));
    if (plausible && (listed(graph) || name.endsWith(SUFFIX))) yield graph;
  }
  for (const [, index] of code.matchAll(OPENS_GRAPH)) yield named(strings[Number(index)] ?? '');
}

export function aim(query: Query, listed: Listed): Aim {
  const script = readScript(query.script ?? '');
  const { code } = script;
  const variables = freeVariables(code);
  const all = new Map<string, GraphName>();
  const used = new Set<string>();
  const add = (graph: GraphName, isUsed: boolean): void => {
    if (!graphName.safeParse(graph.name).success) return;
    all.set(graph.name, graph);
    if (isUsed) used.add(graph.name);
  };
  for (const [alias, target] of query.aliases) {
    const isUsed = query.script === undefined || variables.has(alias);
    // Drivers send `g: g` unasked, and that graph's trouble must not hold a script for another.
    if (isUsed || alias !== 'g' || target !== 'g') add(graphOf(target, listed), isUsed);
  }
  for (const graph of namedInScript(script, variables, query, listed)) add(graph, true);

  const graphs = [...all.values()].filter(listed);
  const defines = [MANAGES, DEFINES, COMMITS].every((call) => call.test(code)) && !WAITS.test(code);
  const only = used.size === 1 ? graphs.find(({ name }) => used.has(name)) : undefined;
  return {
    graphs,
    unlisted: [...all.values()].filter((graph) => !listed(graph)),
    changes: defines ? only : undefined,
  };
}

import { DEFAULT_SPACE, graphName, graphPath } from '../../contract/names.ts';
import type { GraphName } from '../../contract/names.ts';
import type { Query } from '../../gremlin/aliases.ts';
import { freeVariables, readScript } from '../../gremlin/script.ts';
import type { Script } from '../../gremlin/script.ts';
import type { Aim, Listed, SessionMemory } from '../protocol.ts';
import { factoryCall } from './factory-calls.ts';

const SUFFIX = '_traversal';
const OPENS_GRAPH = /\bConfiguredGraphFactory\s*\.\s*open\s*\(\s*(?:'(\d+)'|(\w+))\s*\)/g;
/** A script's `x.name` is more likely a session's variable than the graph `x`; `x.traversal()` is not. */
const GRAPH_MEMBERS = [
  ...['traversal', 'tx', 'newTransaction', 'buildTransaction', 'openManagement', 'addVertex'],
  ...['vertices', 'edges', 'query', 'indexQuery', 'multiQuery', 'io', 'variables', 'compute'],
];

const MANAGES = /\.\s*openManagement\s*\(/;
const DEFINES =
  /\.\s*(make(PropertyKey|VertexLabel|EdgeLabel)|build(Edge|Property)?Index|add(IndexKey|Properties|Connection)|changeName|setConsistency|setTTL|updateIndex)\s*\(/;
const COMMITS = /\.\s*commit\s*\(/;
/** Its job commits by itself. */
const RUNS_JOB = /\.\s*updateIndex\s*\([^;\n]{0,500}\)\s*\.\s*get\s*\(/;
const ASSIGNS = /(?<![\w$])([\w$]+)\s*=(?![=~])/g;
const MOST_VARIABLES = 256;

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
  memory: SessionMemory | undefined,
): Generator<GraphName> {
  for (const [name, members] of variables) {
    if (aliases.has(name) || bindings.has(name)) continue;
    const remembered = memory?.variables.get(name);
    if (remembered) {
      if (listed(remembered)) yield remembered;
      continue;
    }
    const graph = graphOf(name, listed);
    const plausible = graph.name !== name || GRAPH_MEMBERS.some((member) => members.has(member));
    if (plausible && (listed(graph) || name.endsWith(SUFFIX))) yield graph;
  }
  for (const [, index, binding = ''] of code.matchAll(OPENS_GRAPH))
    yield named((index ? strings[Number(index)] : bindings.get(binding)) ?? '');
}

/** Whether a script that uses only `graph` puts a change of its schema into effect. */
function changesSchema(code: string, graph: GraphName, memory: SessionMemory | undefined): boolean {
  const path = graphPath(graph);
  const defines = DEFINES.test(code) && (MANAGES.test(code) || !!memory?.variables.size);
  if (!memory) return defines && (COMMITS.test(code) || RUNS_JOB.test(code));
  if (defines) memory.defining.add(path);
  return COMMITS.test(code) ? memory.defining.delete(path) : defines && RUNS_JOB.test(code);
}

function remember(code: string, graph: GraphName | undefined, { variables }: SessionMemory): void {
  for (const [, name = ''] of code.matchAll(ASSIGNS)) {
    variables.delete(name);
    if (graph) variables.set(name, graph);
    if (variables.size > MOST_VARIABLES) variables.delete(variables.keys().next().value ?? '');
  }
}

export function aim(query: Query, listed: Listed, memory?: SessionMemory): Aim {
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
  for (const graph of namedInScript(script, variables, query, listed, memory)) add(graph, true);

  const graphs = [...all.values()].filter(listed);
  const only = used.size === 1 ? all.get([...used].join()) : undefined;
  const changes = only && listed(only) && changesSchema(code, only, memory) ? only : undefined;
  if (memory) remember(code, only, memory);
  return {
    graphs,
    unlisted: [...all.values()].filter((graph) => !listed(graph)),
    changes,
    ...factoryCall(script, query, listed),
  };
}

import { badInput, ProblemError } from '../../contract/api/problem.ts';
import { isLeaving } from '../../contract/graph.ts';
import type { Graph } from '../../contract/graph.ts';
import { graphPath, newGraphName } from '../../contract/names.ts';
import type { FieldError } from '../../contract/names.ts';
import type { Operation } from '../../contract/operation.ts';
import type { DeclaredGraph } from '../../contract/schema/graph-file.ts';
import { planSchema } from '../../contract/schema/plan.ts';
import type { SchemaPlan } from '../../contract/schema/plan.ts';
import { isIndex } from '../../contract/schema/schema.ts';
import { HIDDEN, hideSecrets } from '../../contract/schema/spec.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import { dialectOf } from '../../engines/list.ts';
import type { Draft } from '../draft.ts';
import { requireChangeable } from './begin.ts';
import { beginIndexWork } from './indexes.ts';
import { open } from './move.ts';

export interface Planned<Declared = DeclaredGraph> {
  declared: Declared;
  /** Undefined where it is yet to be created. */
  graph: Graph | undefined;
  plan: SchemaPlan;
}

/** The graph whose schema a plan starts from. A create that is under way is joined, not changed. */
export function existing(state: ClusterState, declared: DeclaredGraph): Graph | undefined {
  const graph = state.graphNamed(declared);
  if (!graph || graph.phase === 'preparing') return undefined;
  if (isLeaving(graph))
    throw new ProblemError(
      'conflict',
      `${graphPath(graph)} is being dropped. Try again when it is gone.`,
    );
  if (!graph.schema)
    throw new ProblemError(
      'unavailable',
      `No replica has read the schema of ${graphPath(graph)} yet.`,
    );
  return graph;
}

function mistakesBeside(
  { name, config = {} }: DeclaredGraph,
  graph: Graph | undefined,
): FieldError[] {
  const errors = Object.entries(graph ? hideSecrets(config) : config).flatMap(
    ([setting, value]) => {
      const field = `config.${setting}`;
      if (!graph)
        return value === HIDDEN ? { field, rule: 'is a secret that the export left out' } : [];
      const kept =
        graph.origin === 'adopted' || String(graph.spec.config?.[setting]) === String(value);
      return kept ? [] : { field, rule: 'cannot change once the graph exists' };
    },
  );
  const [issue] = (!graph && newGraphName.safeParse(name).error?.issues) || [];
  return issue ? [{ field: 'name', rule: issue.message }, ...errors] : errors;
}

/** Plans every graph, or refuses all with what is wrong. */
export function planGraphs<Declared extends DeclaredGraph>(
  state: ClusterState,
  graphs: Declared[],
  prune: boolean,
): Planned<Declared>[] {
  const dialect = dialectOf(state.cluster?.engine);
  const errors: FieldError[] = [];
  const seen = new Set<string>();
  const planned = graphs.map((declared, place) => {
    const graph = existing(state, declared);
    const plan = planSchema(graph?.schema ?? null, declared.schema ?? {}, dialect, prune);
    const twice = seen.has(graphPath(declared))
      ? [{ field: 'name', rule: 'is declared twice' }]
      : [];
    seen.add(graphPath(declared));
    for (const { field, rule } of [...twice, ...mistakesBeside(declared, graph), ...plan.errors])
      errors.push({ field: `graphs.${place}.${field}`, rule });
    return { declared, graph, plan };
  });
  if (errors.length) throw badInput(errors);
  return planned;
}

/**
 * Opens the operations of one graph's plan. Queries keep their old indexes until the new ones are built, unless an
 * old one is in the way, and data is deleted last.
 */
export function beginChanges(draft: Draft, { declared, plan }: Planned): Operation[] {
  const adds = plan.steps.some(({ action }) => action !== 'remove');
  if (!adds && !plan.last.length) return [];
  const graph = requireChangeable(draft, declared);
  const operations: Operation[] = [];
  const soFar = (): string[] => operations.map(({ id }) => id);
  function dropIndexes(elements: SchemaPlan['last']): void {
    const follows = soFar();
    for (const { section, name } of elements)
      if (isIndex(section)) operations.push(beginIndexWork(draft, graph, name, 'drop', follows));
  }
  function changeSchema(asked: Partial<Operation['change']>): void {
    const change = { patch: {}, basedOn: null, schema: null, ...asked };
    operations.push(open(draft, 'schema', graph, { change, follows: soFar() }));
  }

  dropIndexes(plan.first);
  if (adds) changeSchema({ patch: declared.schema ?? {}, whole: true });
  dropIndexes(plan.last);
  const remove = plan.last.filter(({ section }) => !isIndex(section));
  if (remove.length) changeSchema({ remove });
  return operations;
}

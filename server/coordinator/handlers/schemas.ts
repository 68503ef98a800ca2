import { ProblemError } from '../../contract/api/problem.ts';
import type { Graph } from '../../contract/graph.ts';
import { DEFAULT_SPACE, graphPath } from '../../contract/names.ts';
import type { GraphPlan, schemaRoutes } from '../../contract/routes/schemas.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import { asDeclared } from '../../contract/schema/tidy.ts';
import { listGenerations, readGeneration } from '../../store/generations.ts';
import { decideIfWanted } from '../context.ts';
import type { Handlers } from '../context.ts';
import { requireGeneration } from '../operations/advance.ts';
import { beginChanges, existing, planGraphs } from '../operations/apply.ts';
import type { Planned } from '../operations/apply.ts';
import { beginCreate } from '../operations/begin.ts';
import { natural, newestFirst, paginate } from '../paging.ts';
import { requireGraph } from '../rules/lookup.ts';
import { askSize } from '../rules/sizes.ts';
import { withoutSecrets } from './graphs.ts';
import { viewOfOperation } from './operations.ts';

const SIZE_WAIT_MS = 5000;

function viewOfPlan(state: ClusterState, { declared, graph, plan }: Planned): GraphPlan {
  const size = graph && state.graphs.get(graph.uid)?.size?.found;
  return {
    space: declared.space,
    name: declared.name,
    generation: graph?.generation ?? null,
    steps: plan.steps.map((step) =>
      step.over ? { ...step, elements: size?.[step.over] ?? null } : step,
    ),
  };
}

export const schemaHandlers: Handlers<typeof schemaRoutes> = {
  async exportGraphs({ params, query }, { ledger }) {
    const state = await ledger.read(params.cluster);
    const { space, name } = query;
    const graphs: Graph[] =
      name === undefined
        ? [...state.graphs.values()].filter(
            (one) => one.phase === 'published' && (space ?? one.space) === one.space,
          )
        : [requireGraph(state, { space: space ?? DEFAULT_SPACE, name })];
    return paginate(
      graphs,
      query,
      (graph) => natural(graphPath(graph)),
      ({ name, space, spec: { config, index }, schema }) => {
        // With an empty schema in its place, an apply with --prune would remove everything.
        if (!schema)
          throw new ProblemError(
            'unavailable',
            `No replica has read the schema of ${graphPath({ space, name })} yet.`,
          );
        return { name, space, config, index, schema: asDeclared(schema) };
      },
    );
  },

  async planGraphs({ params: { cluster }, body }, { ledger, actor, signal }) {
    const planned = planGraphs(await ledger.read(cluster), body.graphs, body.prune);
    const building = planned.flatMap(({ graph, plan }) =>
      graph && plan.steps.some(({ over }) => over) ? graph.uid : [],
    );
    if (building.length) {
      await ledger.decide(cluster, actor, (draft) =>
        building.forEach((uid) => askSize(draft, uid)),
      );
      const answered = (): true | undefined =>
        building.every((uid) => ledger.state(cluster).graphs.get(uid)?.size?.found) || undefined;
      await ledger.changed.until(answered, SIZE_WAIT_MS, signal);
    }
    return { graphs: planned.map((one) => viewOfPlan(ledger.state(cluster), one)) };
  },

  async applyGraphs({ params: { cluster }, body }, call) {
    const state = await call.ledger.read(cluster);
    const graphs = [];
    // A rule does no I/O, so new graphs' secrets are stored first. Those that no create takes are pruned.
    for (const declared of body.graphs) {
      const { schema, config, index } = declared;
      const isNew = !existing(state, declared);
      const create = isNew ? await withoutSecrets(call, { schema, config, index }) : null;
      graphs.push({ ...declared, create });
    }
    // The closure below needs a list whose type is settled.
    const asked = graphs;
    call.reply.code(202);
    return decideIfWanted(call, cluster, (draft) => {
      const planned = planGraphs(draft.state, asked, body.prune);
      const operations = planned.flatMap((one) => {
        const { declared, graph } = one;
        if (graph) {
          requireGeneration(draft, graph, declared.basedOn ?? null);
          return beginChanges(draft, one);
        }
        if (!declared.create || declared.basedOn !== undefined)
          throw new ProblemError(
            'conflict',
            `${graphPath(declared)} has been dropped. Plan again.`,
          );
        return (
          beginCreate(draft, declared, declared.create.uid, declared.create.spec).operation ?? []
        );
      });
      return {
        graphs: planned.map((one) => viewOfPlan(draft.state, one)),
        operations: operations.map((one) => viewOfOperation(draft, one)),
      };
    });
  },

  async listGenerations({ params, query }, { ledger, database }) {
    const { uid } = requireGraph(await ledger.read(params.cluster), params);
    return newestFirst(
      query,
      (before, limit) => listGenerations(database, uid, before, limit),
      ({ generation }) => generation,
    );
  },

  async getGeneration({ params }, { ledger, database }) {
    const { uid } = requireGraph(await ledger.read(params.cluster), params);
    const found = await readGeneration(database, uid, params.generation);
    if (found) return found;
    throw new ProblemError(
      'not-found',
      `No generation ${params.generation} of ${graphPath(params)} is kept.`,
    );
  },
};

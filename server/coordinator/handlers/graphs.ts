import { randomUUID } from 'node:crypto';
import type { Graph } from '../../contract/graph.ts';
import { badInput } from '../../contract/problem.ts';
import type { Page } from '../../contract/route.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { graphRoutes } from '../../contract/routes/graphs.ts';
import { hideSecrets, isSecret, specSchema } from '../../contract/spec.ts';
import type { ClusterState } from '../../contract/state.ts';
import { templateName, templates } from '../../contract/templates.ts';
import { keepSecretConfig } from '../../store/secrets.ts';
import { pageOfGraphs } from '../census/lists.ts';
import { decideIfWanted } from '../context.ts';
import type { Context, Handlers } from '../context.ts';
import { GraphWait } from '../graph-wait.ts';
import { natural, paginate } from '../paging.ts';
import { reserveGraph } from '../rules/creation.ts';
import { requireGraph } from '../rules/lookup.ts';
import { beginDrop } from '../rules/removal.ts';
import { retryGraph } from '../rules/retry.ts';
import { queueSchemaChange, untilSchemaSpread } from '../schema-wait.ts';
import { rowOfGraph, summaryOfGraph, viewOfGraph } from '../views.ts';

async function listGraphs<View>(
  { ledger }: Context,
  cluster: string,
  query: RouteRequest<'listGraphs'>['query'],
  view: (state: ClusterState, graph: Graph) => View,
): Promise<Page<View>> {
  const state = await ledger.read(cluster);
  return pageOfGraphs(ledger.census(cluster), query, (graph) => view(state, graph));
}

export const graphHandlers: Handlers<typeof graphRoutes> = {
  listGraphs: ({ params, query }, call) => listGraphs(call, params.cluster, query, rowOfGraph),

  listGraphSummaries: ({ params, query }, call) =>
    listGraphs(call, params.cluster, query, summaryOfGraph),

  listSpaceGraphs: ({ params, query }, call) =>
    listGraphs(call, params.cluster, { ...query, space: params.space }, rowOfGraph),

  async createGraph({ params, query, body = {} }, call) {
    const { errors } = specSchema(body);
    if (errors.length) throw badInput(errors);
    const uid = randomUUID();
    const { config } = body;
    const spec = config ? { ...body, config: hideSecrets(config) } : body;
    if (config && Object.entries(config).some(([name, value]) => isSecret(name, value))) {
      await keepSecretConfig(call.withPrisma, uid, config);
    }
    return GraphWait.run(call, params, query.timeout, async (wait) => {
      const graph = await decideIfWanted(call, params.cluster, (draft) =>
        reserveGraph(draft, params, uid, spec),
      );
      call.reply.code(query.wait === 'none' ? 202 : graph.uid === uid ? 201 : 200);
      return query.wait === 'none' ? wait.view(graph) : wait.untilServed(graph, query.wait);
    });
  },

  getGraph: ({ params, query }, call) =>
    GraphWait.run(call, params, query.timeout, async (wait) => {
      const graph = requireGraph(await call.ledger.read(params.cluster), params);
      const view =
        query.wait === 'none' ? wait.view(graph) : await wait.untilServed(graph, query.wait);
      call.reply.header('etag', `"${view.generation}"`);
      return view;
    }),

  dropGraph: ({ params, query }, call) =>
    GraphWait.run(call, params, query.timeout, async (wait) => {
      const graph = await decideIfWanted(call, params.cluster, (draft) => beginDrop(draft, params));
      if (query.wait === 'none') call.reply.code(202);
      else await wait.untilGone(graph);
      return wait.view(graph);
    }),

  retryGraph: ({ params }, { ledger, actor }) =>
    ledger.decide(params.cluster, actor, (draft) => {
      retryGraph(draft, requireGraph(draft.state, params));
      return viewOfGraph(draft.state, requireGraph(draft.state, params), draft.nextRevision - 1);
    }),

  async getSchema({ params }, { ledger, reply }) {
    const state = await ledger.read(params.cluster);
    const graph = requireGraph(state, params);
    const replicas = state
      .statusOf(graph)
      .replicas.map(({ id, generation }) => ({ id, generation }));
    reply.header('etag', `"${graph.generation}"`);
    return { generation: graph.generation, schema: graph.schema, replicas };
  },

  changeSchema: ({ params, query, headers, body }, call) =>
    GraphWait.run(call, params, query.timeout, async (wait) => {
      const digits = /\d+/.exec(headers['if-match'] ?? '')?.[0];
      const basedOn = digits === undefined ? undefined : Number(digits);
      const graph = await queueSchemaChange(wait, params, { patch: body.schema, basedOn });
      const view = await untilSchemaSpread(wait, graph, graph.work?.id ?? '');
      call.reply.header('etag', `"${view.generation}"`);
      return view;
    }),

  listTemplates: ({ query }) =>
    Promise.resolve(
      paginate(templateName.options, query, natural, (name) => ({ name, ...templates[name] })),
    ),
};

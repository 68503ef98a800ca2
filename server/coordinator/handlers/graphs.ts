import { randomUUID } from 'node:crypto';
import { parseDuration } from '../../contract/duration.ts';
import type { Graph } from '../../contract/graph.ts';
import type { Operation } from '../../contract/operation.ts';
import { badInput } from '../../contract/api/problem.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { graphRoutes } from '../../contract/routes/graphs.ts';
import { hideSecrets, isSecret, specSchema } from '../../contract/schema/spec.ts';
import type { GraphSpec } from '../../contract/schema/spec.ts';
import type { ClusterState } from '../../contract/state/state.ts';
import { templateName, templates } from '../../contract/schema/templates.ts';
import type { GraphView } from '../../contract/state/views.ts';
import type { WaitLevel } from '../../contract/state/wait.ts';
import { dialectOf } from '../../engines/list.ts';
import { keepSecretConfig } from '../../store/secrets.ts';
import { pageOfGraphs } from '../census/lists.ts';
import { decideIfWanted } from '../context.ts';
import type { Context, Handlers } from '../context.ts';
import { GraphWait } from '../graph-wait.ts';
import { beginCreate, beginDrop, beginSchemaChange, createOf } from '../operations/begin.ts';
import { natural, paginate } from '../paging.ts';
import { requireGraph } from '../rules/lookup.ts';
import { retryGraph } from '../rules/retry.ts';
import { rowOfGraph, summaryOfGraph, viewOfGraph } from '../views.ts';

async function listGraphs<View>(
  { ledger }: Context,
  cluster: string,
  query: RouteRequest<'listGraphs'>['query'],
  view: (state: ClusterState, graph: Graph) => View,
): Promise<ReturnType<typeof pageOfGraphs<View>>> {
  const state = await ledger.read(cluster);
  return pageOfGraphs(ledger.census(cluster), query, (graph) => view(state, graph));
}

/** A create that fails is answered when its rollback has ended. */
async function whenServed(
  wait: GraphWait,
  create: Operation | undefined,
  level: WaitLevel,
): Promise<GraphView> {
  if (level !== 'none') await (create ? wait.untilEnded(create, level) : wait.untilServed(level));
  return wait.view();
}

/** Keeps a spec's secrets out of the events. Gives the spec without them, and a uid for its graph. */
export async function withoutSecrets(
  { withPrisma }: Context,
  spec: GraphSpec,
): Promise<{ uid: string; spec: GraphSpec }> {
  const [uid, { config }] = [randomUUID(), spec];
  if (config && Object.entries(config).some(([name, value]) => isSecret(name, value)))
    await keepSecretConfig(withPrisma, uid, config);
  return { uid, spec: config ? { ...spec, config: hideSecrets(config) } : spec };
}

export const graphHandlers: Handlers<typeof graphRoutes> = {
  listGraphs: ({ params, query }, call) => listGraphs(call, params.cluster, query, rowOfGraph),

  listGraphSummaries: ({ params, query }, call) =>
    listGraphs(call, params.cluster, query, summaryOfGraph),

  listSpaceGraphs: ({ params, query }, call) =>
    listGraphs(call, params.cluster, { ...query, space: params.space }, rowOfGraph),

  async createGraph({ params, query, headers, body = {} }, call) {
    const { cluster } = await call.ledger.read(params.cluster);
    const { errors } = specSchema(body, dialectOf(cluster?.engine));
    if (errors.length) throw badInput(errors);

    const { uid, spec } = await withoutSecrets(call, body);
    const id = headers['idempotency-key'];
    const { graph, operation } = await decideIfWanted(call, params.cluster, (draft) =>
      beginCreate(draft, params, uid, spec, { id }),
    );
    call.reply.code(query.wait === 'none' ? 202 : graph.uid === uid || id ? 201 : 200);
    return whenServed(new GraphWait(call, graph, query.timeout), operation, query.wait);
  },

  async getGraph({ params, query }, call) {
    const state = await call.ledger.read(params.cluster);
    const graph = requireGraph(state, params);
    const wait = new GraphWait(call, graph, query.timeout);
    const view = await whenServed(wait, createOf(state, graph), query.wait);
    call.reply.header('etag', `"${view.generation}"`);
    return view;
  },

  async dropGraph({ params, query }, call) {
    const { graph, operation } = await decideIfWanted(call, params.cluster, (draft) => ({
      graph: requireGraph(draft.state, params),
      operation: beginDrop(draft, params),
    }));
    const wait = new GraphWait(call, graph, query.timeout);
    if (query.wait === 'none') call.reply.code(202);
    else await wait.untilEnded(operation);
    return wait.view();
  },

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

  async changeSchema({ params, query, headers, body }, call) {
    const digits = /\d+/.exec(headers['if-match'] ?? '')?.[0];
    const asked = { patch: body.schema, basedOn: digits === undefined ? null : Number(digits) };
    const { graph, operation } = await decideIfWanted(call, params.cluster, (draft) => ({
      operation: beginSchemaChange(draft, params, asked, parseDuration(query.timeout)),
      graph: requireGraph(draft.state, params),
    }));
    const wait = new GraphWait(call, graph, query.timeout);
    await wait.untilEnded(operation);
    const all = [...call.ledger.state(params.cluster).operations.values()];
    for (const build of all.filter(({ follows }) => follows.includes(operation.id)))
      await wait.untilEnded(build);
    const view = wait.view();
    call.reply.header('etag', `"${view.generation}"`);
    return view;
  },

  listTemplates: ({ query }) =>
    Promise.resolve(
      paginate(templateName.options, query, natural, (name) => ({ name, ...templates[name] })),
    ),
};

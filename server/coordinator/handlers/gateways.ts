import { randomUUID } from 'node:crypto';
import type { Graph } from '../../contract/graph.ts';
import { newGraphName } from '../../contract/names.ts';
import { badInput, fieldErrors, ProblemError } from '../../contract/problem.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { gatewayRoutes } from '../../contract/routes/gateways.ts';
import { hideSecrets } from '../../contract/spec.ts';
import { decideIfWanted } from '../context.ts';
import type { Handlers } from '../context.ts';
import type { Draft } from '../draft.ts';
import { GraphWait } from '../graph-wait.ts';
import { reserveGraph } from '../rules/creation.ts';
import { gatewaysHaveSeen, hearGateway, leaveGateway } from '../rules/gateways.ts';
import { beginDrop } from '../rules/removal.ts';
import { settleAll } from '../rules/settle.ts';
import { endTurn } from '../rules/turns.ts';
import { queueSchemaChange, untilSchemaSpread } from '../schema-wait.ts';

async function beginTurn(
  wait: GraphWait,
  { params, body }: RouteRequest<'takeTurn'>,
): Promise<Graph> {
  const { call } = wait;
  const { gateway, turn, kind, config } = body;
  const taker = { gateway, turn };
  const state = await call.ledger.read(params.cluster);
  if (state.gateways.get(gateway)?.presence !== 'live') {
    throw new ProblemError('unavailable', `The gateway "${gateway}" has not registered yet.`);
  }
  // The coordinator that began it may yet end it, so it cannot be granted again.
  if (state.graphNamed(params)?.work?.id === turn)
    throw new ProblemError('unavailable', 'The turn was begun by a call that got no answer.');
  if (kind === 'schema') return queueSchemaChange(wait, params, taker);
  if (kind === 'drop')
    return decideIfWanted(call, params.cluster, (draft) => beginDrop(draft, params, taker));
  const { error } = newGraphName.safeParse(params.name);
  if (error) throw badInput(fieldErrors(error, 'name'));
  const spec = config ? { config: hideSecrets(config) } : {};
  return decideIfWanted(call, params.cluster, (draft) =>
    reserveGraph(draft, params, randomUUID(), spec, taker),
  );
}

/** A drop waits until no gateway routes the graph, and a schema write until its replica is refreshed. */
function mayCall(draft: Draft, uid: string, turn: string): true | undefined {
  const work = draft.state.graphs.get(uid)?.work;
  if (work?.id !== turn || !work.turn)
    throw new ProblemError('unavailable', 'The turn ended before it began. Try again.');
  if (work.kind === 'drop') return gatewaysHaveSeen(draft, work.revision) || undefined;
  return work.startedAt !== null || undefined;
}

export const gatewayHandlers: Handlers<typeof gatewayRoutes> = {
  async renewGateway({ params: { cluster, gateway: id }, body }, call) {
    const { ledger, leases } = call;
    if (!ledger.clusters.has(cluster)) await ledger.read(cluster);
    await leases.renew({ cluster, role: 'gateway', id }, body.watch, body.traffic);
    await decideIfWanted(call, cluster, (draft) => {
      hearGateway(draft, id, body.url);
      settleAll(draft);
    });
    return {};
  },

  async leaveGateway({ params }, { ledger, actor }) {
    await ledger.decide(params.cluster, actor, (draft) => leaveGateway(draft, params.gateway));
    return {};
  },

  takeTurn: (request, call) =>
    GraphWait.run(call, request.params, request.query.timeout, async (wait) => {
      const decide = <T>(rule: (draft: Draft) => T): Promise<T> =>
        call.ledger.decide(request.params.cluster, call.actor, rule);
      const graph = await beginTurn(wait, request);
      const { id: turn = '', replica = '', kind } = graph.work ?? {};
      try {
        if (kind !== 'prepare') {
          const look = (): Promise<true | undefined> =>
            decide((draft) => mayCall(draft, graph.uid, turn));
          await wait.until(graph, 'is not free for the call', look, { onLeases: kind === 'drop' });
        }
        if (call.signal.aborted)
          throw new ProblemError('unavailable', 'The gateway stopped waiting for its turn.');
      } catch (error) {
        // The gateway never hears of this turn, so it will not end it.
        await decide((draft) => {
          const latest = draft.state.graphs.get(graph.uid);
          if (latest?.work?.id === turn) endTurn(draft, latest, latest.work, { outcome: 'notRun' });
        });
        throw error;
      }
      return { replica: replica ?? '', graph: wait.view(graph) };
    }),

  endTurn: ({ params, query, body }, call) =>
    GraphWait.run(call, params, query.timeout, async (wait) => {
      const graph = await call.ledger.decide(params.cluster, call.actor, (draft) => {
        const found = draft.state.graphNamed(params);
        if (found?.work?.id === params.turn && found.work.turn)
          endTurn(draft, found, found.work, body);
        return found;
      });
      // A call that is repeated after its work has ended waits for what the graph is doing now.
      if (!graph) return { graph: null };
      if (body.outcome === 'notRun') return { graph: graph.publishedAt ? wait.view(graph) : null };
      if (graph.work?.id === params.turn && graph.work.kind === 'schema') {
        return { graph: await untilSchemaSpread(wait, graph, params.turn) };
      }
      if (graph.phase === 'preparing' || graph.phase === 'published' || graph.error !== null) {
        return { graph: await wait.untilServed(graph, 'all') };
      }
      await wait.untilGone(graph);
      return { graph: null };
    }),
};

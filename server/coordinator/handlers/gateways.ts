import { randomUUID } from 'node:crypto';
import { parseDuration } from '../../contract/duration.ts';
import { newGraphName } from '../../contract/names.ts';
import type { Operation } from '../../contract/operation.ts';
import { badInput, fieldErrors, ProblemError } from '../../contract/api/problem.ts';
import type { RouteRequest } from '../../contract/routes.ts';
import type { gatewayRoutes } from '../../contract/routes/gateways.ts';
import { hideSecrets } from '../../contract/schema/spec.ts';
import { decideIfWanted } from '../context.ts';
import type { Handlers } from '../context.ts';
import type { Draft } from '../draft.ts';
import { GraphWait } from '../graph-wait.ts';
import {
  beginCreate,
  beginDrop,
  beginSchemaChange,
  begunBefore,
  subjectOf,
} from '../operations/begin.ts';
import { isLost } from '../operations/liveness.ts';
import { renewCall, reportCall } from '../operations/reports.ts';
import { hearGateway, leaveGateway } from '../rules/gateways.ts';
import { settleAll } from '../rules/settle.ts';

function begin(draft: Draft, { params, query, body }: RouteRequest<'takeTurn'>): Operation {
  const { gateway, turn: id, kind, config, shared } = body;
  if (isLost(draft, 'gateway', gateway))
    throw new ProblemError('unavailable', `The gateway "${gateway}" has not registered yet.`);
  const repeated = begunBefore(draft, id, kind === 'prepare' ? 'create' : kind, params);
  if (repeated) return repeated;
  const [taker, waitMs] = [{ gateway, id, shared }, parseDuration(query.timeout)];
  if (kind === 'schema') return beginSchemaChange(draft, params, taker, waitMs);
  if (kind === 'drop') return beginDrop(draft, params, { taker, waitMs });
  const { error } = newGraphName.safeParse(params.name);
  if (error) throw badInput(fieldErrors(error, 'name'));
  const spec = config ? { config: hideSecrets(config) } : {};
  return beginCreate(draft, params, randomUUID(), spec, { taker }).operation as Operation;
}

export const gatewayHandlers: Handlers<typeof gatewayRoutes> = {
  async renewGateway({ params: { cluster, gateway: id }, body }, call) {
    const { ledger, leases } = call;
    if (!ledger.clusters.has(cluster)) await ledger.read(cluster);
    await leases.renew({ cluster, role: 'gateway', id }, body.watch, body.traffic);
    // Another gateway may have acknowledged the same revision at another coordinator.
    const { openOperations, gateways } = ledger.state(cluster);
    if (openOperations.size && gateways.size > 1) await leases.refresh();
    return decideIfWanted(call, cluster, (draft) => {
      const revision = draft.nextRevision - 1;
      hearGateway(draft, id, body.url);
      settleAll(draft);
      return { leaseMs: leases.leaseMs, revision };
    });
  },

  async leaveGateway({ params }, { ledger, actor }) {
    await ledger.decide(params.cluster, actor, (draft) => leaveGateway(draft, params.gateway));
    return {};
  },

  async takeTurn(request, call) {
    const { operation, graph } = await decideIfWanted(call, request.params.cluster, (draft) => {
      const operation = begin(draft, request);
      return { operation, graph: subjectOf(draft, operation) };
    });
    const wait = new GraphWait(call, graph, request.query.timeout);
    return { replica: await wait.untilGranted(operation), graph: wait.view() };
  },

  async delegateChange({ params, query, body: { kind, id } }, call) {
    const { operation, graph } = await decideIfWanted(call, params.cluster, (draft) => {
      const operation =
        kind === 'drop'
          ? (begunBefore(draft, id, kind, params) ?? beginDrop(draft, params, { id }))
          : (beginCreate(draft, params, randomUUID(), {}, { id }).operation as Operation);
      return { operation, graph: subjectOf(draft, operation) };
    });
    await new GraphWait(call, graph, query.timeout).untilEnded(operation);
    return {};
  },

  async renewOperation({ params }, call) {
    await decideIfWanted(call, params.cluster, (draft) => renewCall(draft, params.id));
    return {};
  },

  async endTurn({ params, query, body }, call) {
    const found = await call.ledger.decide(params.cluster, call.actor, (draft) => {
      // A gateway that never heard of its operation gives it up, whether it began or not.
      if (body.outcome === 'notRun' && !draft.state.operations.has(params.turn)) return undefined;
      const operation = reportCall(draft, params.turn, body);
      return { operation, graph: subjectOf(draft, operation) };
    });
    if (!found) return { graph: null };
    const wait = new GraphWait(call, found.graph, query.timeout);
    // The gateway may ask again at once, and must not then meet its own reservation.
    if (body.outcome === 'notRun') await wait.untilOver(found.operation);
    else await wait.untilEnded(found.operation);
    const exists = call.ledger.state(params.cluster).graphs.has(found.graph.uid);
    return { graph: exists ? wait.view() : null };
  },
};

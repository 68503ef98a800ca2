import { stateOfReplica } from '../../contract/replica.ts';
import type { clusterRoutes } from '../../contract/routes/clusters.ts';
import type { ClusterView, ReplicaView } from '../../contract/state/views.ts';
import { pageOfBindings } from '../census/lists.ts';
import { decideIfWanted, factsOf } from '../context.ts';
import type { Call, Context, Handlers } from '../context.ts';
import { noSuchCluster } from '../draft.ts';
import type { Draft } from '../draft.ts';
import { among, natural, paginate } from '../paging.ts';
import { declareCluster } from '../rules/clusters.ts';
import { forgetGateway } from '../rules/gateways.ts';
import { requireReplica } from '../rules/lookup.ts';
import { forgetReplica, setDraining } from '../rules/replicas.ts';
import { retryReplica } from '../rules/retry.ts';
import { replicaCalled, usedBy } from '../rules/rollouts.ts';
import { viewOfCluster, viewOfReplica } from '../views.ts';

type OfReplica = { cluster: string; replica: string };

export function clusterView({ ledger, leases }: Context, name: string): ClusterView {
  const state = ledger.state(name);
  if (!state.cluster) throw noSuchCluster(name);
  return viewOfCluster(state, ledger.census(name), state.cluster, leases.now());
}

function replicaView(context: Context, { cluster, replica: id }: OfReplica): ReplicaView {
  const { ledger, leases } = context;
  const replica = requireReplica(ledger.state(cluster), id);
  return viewOfReplica(ledger.census(cluster), replica, {
    vitals: leases.vitalsOf({ cluster, role: 'replica', id }),
    usedBy: usedBy(factsOf(context, cluster), replica),
  });
}

async function changeReplica(
  call: Call,
  params: OfReplica,
  rule: (draft: Draft, id: string) => void,
): Promise<ReplicaView> {
  const replica = await decideIfWanted(call, params.cluster, (draft) => {
    const { id } = replicaCalled(draft.state, params.replica);
    rule(draft, id);
    return id;
  });
  return replicaView(call, { ...params, replica });
}

export const clusterHandlers: Handlers<typeof clusterRoutes> = {
  async listClusters({ query }, call) {
    await call.ledger.sync();
    return paginate(call.ledger.clusters.keys(), query, natural, (name) => clusterView(call, name));
  },

  async getCluster({ params }, call) {
    await call.ledger.sync();
    return clusterView(call, params.cluster);
  },

  async declareCluster({ params, body }, call) {
    const created = await call.ledger.decide(params.cluster, call.actor, (draft) =>
      declareCluster(draft, body),
    );
    call.reply.code(created ? 201 : 200);
    return clusterView(call, params.cluster);
  },

  async listSpaces({ params, query }, { ledger }) {
    const state = await ledger.read(params.cluster);
    const counts = new Map<string, number>();
    for (const { space } of state.graphs.values()) counts.set(space, (counts.get(space) ?? 0) + 1);
    return paginate(
      state.spaces.values(),
      query,
      ({ name }) => natural(name),
      (space) => ({ ...space, graphs: counts.get(space.name) ?? 0 }),
    );
  },

  async listReplicas({ params, query }, call) {
    const state = await call.ledger.read(params.cluster);
    const replicas = state
      .replicaList()
      .filter((replica) => among(query.state, stateOfReplica(replica)));
    return paginate(
      replicas,
      query,
      ({ id }) => natural(id),
      ({ id }) => replicaView(call, { ...params, replica: id }),
    );
  },

  async getReplica({ params }, call) {
    await call.ledger.sync();
    return replicaView(call, params);
  },

  async listBindings({ params, query }, { ledger }) {
    const state = await ledger.read(params.cluster);
    return pageOfBindings(state, ledger.census(params.cluster), query);
  },

  drainReplica: ({ params }, call) =>
    changeReplica(call, params, (draft, id) => setDraining(draft, id, true)),
  undrainReplica: ({ params }, call) =>
    changeReplica(call, params, (draft, id) => setDraining(draft, id, false)),
  retryReplica: ({ params }, call) => changeReplica(call, params, retryReplica),

  async forgetReplica({ params }, { ledger, actor }) {
    await ledger.decide(params.cluster, actor, (draft) => forgetReplica(draft, params.replica));
    return {};
  },

  async listGateways({ params, query }, { ledger, leases }) {
    const { gateways } = await ledger.read(params.cluster);
    return paginate(
      gateways.values(),
      query,
      ({ id }) => natural(id),
      (gateway) => ({
        ...gateway,
        vitals: leases.vitalsOf({ ...gateway, role: 'gateway' }),
      }),
    );
  },

  async forgetGateway({ params }, { ledger, actor }) {
    await ledger.decide(params.cluster, actor, (draft) => forgetGateway(draft, params.gateway));
    return {};
  },
};

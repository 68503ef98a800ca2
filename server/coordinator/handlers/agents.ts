import { isDeepStrictEqual } from 'node:util';
import { ProblemError } from '../../contract/api/problem.ts';
import type { agentRoutes } from '../../contract/routes/agents.ts';
import { HIDDEN } from '../../contract/schema/spec.ts';
import { MOST_WANTED } from '../../contract/traffic.ts';
import { readSecretConfig } from '../../store/secrets.ts';
import { decideIfWanted, ifWanted } from '../context.ts';
import type { Handlers } from '../context.ts';
import { reportStep } from '../operations/reports.ts';
import { adoptFound } from '../rules/adoption.ts';
import { reportBinding } from '../rules/bindings.ts';
import { requireIncarnation } from '../rules/lookup.ts';
import { noteReleased } from '../rules/removal.ts';
import { hearReplica, joinReplica, noteScriptThreads } from '../rules/replicas.ts';
import { noteSize } from '../rules/sizes.ts';

export const agentHandlers: Handlers<typeof agentRoutes> = {
  // The lease comes first, so that no coordinator sees a live replica whose lease has ended.
  async joinReplica(request, call) {
    const { cluster, replica: id } = request.params;
    const { watch, ...body } = request.body;
    await call.ledger.read(cluster);
    await call.leases.renew({ cluster, role: 'replica', id }, watch);
    return decideIfWanted(call, cluster, (draft) => {
      joinReplica(draft, id, body);
      return { ordinal: draft.state.replicas.get(id)?.ordinal };
    });
  },

  async renewReplica(request, call) {
    const {
      params: { cluster, replica: id },
      body,
    } = request;
    const { ledger, leases } = call;
    // A replaced agent must not keep its successor's lease alive.
    const known = ledger.clusters.get(cluster)?.replicas.get(id);
    if (known?.incarnation !== body.incarnation) {
      requireIncarnation(await ledger.read(cluster), id, body.incarnation);
    }
    const holder = { cluster, role: 'replica', id } as const;
    // A finding can steer traffic, so it does not wait for other heartbeats.
    if (!isDeepStrictEqual(body.findings, known?.findings)) await leases.renew(holder, body.watch);
    else await leases.renewSoon(holder, body.watch, call.signal);
    const hear = ifWanted(call, (draft) => {
      hearReplica(draft, id, body.incarnation, body.findings);
      if (body.scriptThreads) noteScriptThreads(draft, id, body.scriptThreads);
      if (body.findings.length > 0) call.remedies.get(draft.cluster.engine)?.apply(draft);
    });
    await ledger.review(cluster, call.actor, hear);
    const wanted = [...ledger.state(cluster).gateways.values()].flatMap(({ id, presence }) =>
      presence === 'live'
        ? (leases.of({ cluster, role: 'gateway', id })?.traffic?.wanted ?? [])
        : [],
    );
    return wanted.length ? { wanted: wanted.slice(0, MOST_WANTED) } : {};
  },

  async reportBindings({ params: { cluster, replica }, body }, { ledger, actor }) {
    const { incarnation, reports, released } = body;
    await ledger.decide(cluster, actor, (draft) => {
      requireIncarnation(draft.state, replica, incarnation);
      for (const report of reports) reportBinding(draft, { replica, incarnation }, report);
      for (const uid of released) noteReleased(draft, uid, replica);
    });
    return {};
  },

  async reportWork({ params, body }, { ledger, withPrisma, actor }) {
    const graph = await ledger.decide(params.cluster, actor, (draft) => {
      reportStep(draft, params.replica, body);
      return draft.state.graphs.get(body.graph);
    });
    const shown =
      (body.report.step === 'start' && graph?.phase === 'preparing' && graph.spec.config) || {};
    if (!Object.values(shown).includes(HIDDEN)) return { config: shown };
    const config = await readSecretConfig(withPrisma, body.graph);
    if (!config) throw new ProblemError('fenced', 'The secrets of this create are gone.');
    return { config };
  },

  async reportSize({ params, body }, { ledger, actor }) {
    await ledger.decide(params.cluster, actor, (draft) => noteSize(draft, body.graph, body.size));
    return {};
  },

  async adoptGraphs({ params, body }, { ledger, actor }) {
    await ledger.read(params.cluster);
    await ledger.decide(params.cluster, actor, (draft) => adoptFound(draft, body));
    return {};
  },
};

import { randomUUID } from 'node:crypto';
import { Draft } from '../../server/coordinator/draft.ts';
import type { Event } from '../../server/contract/event.ts';
import { runnerOf } from '../../server/contract/operation.ts';
import type { Operation } from '../../server/contract/operation.ts';
import type { AgentStep, Report } from '../../server/contract/routes/agents.ts';
import { ClusterState } from '../../server/contract/state/state.ts';
import { reportStep } from '../../server/coordinator/operations/reports.ts';
import { reportBinding } from '../../server/coordinator/rules/bindings.ts';
import { declareCluster } from '../../server/coordinator/rules/clusters.ts';
import { hearGateway, loseGateway } from '../../server/coordinator/rules/gateways.ts';
import { joinReplica, loseReplica } from '../../server/coordinator/rules/replicas.ts';
import { settleAfter, settleAll } from '../../server/coordinator/rules/settle.ts';
import type { Lease } from '../../server/store/leases.ts';

/**
 * The coordinator's rules with a clock and leases that the test moves. Its stock cluster has a gateway and two
 * servers that delete by name and cache their schema, of which `provisioners` may create.
 */
export function startScene(provisioners = ['master'], engine = 'stock') {
  const name = { space: 'DEFAULT', name: 'g' };
  const state = new ClusterState();
  const scene = {
    name,
    state,
    now: Date.UTC(2026, 0),
    events: [] as Event[],
    /** The revision that the gateway has acknowledged. */
    gatewayAt: Infinity,
    /** The replicas whose heartbeats are overdue. */
    late: new Set<string>(),

    draft() {
      const leaseOf = (_: string, id: string) => {
        const seenAt = new Date(scene.now - (scene.late.has(id) ? 3000 : 0)).toISOString();
        return { connected: true, seenAt, revision: scene.gatewayAt } as Lease;
      };
      const revision = scene.events.length;
      return new Draft('local', state, { actor: 'test', now: scene.now, revision, leaseOf });
    },
    decide<T>(rule: (draft: Draft) => T) {
      const draft = scene.draft();
      try {
        const value = rule(draft);
        settleAfter(draft);
        scene.events.push(...draft.events);
        return value;
      } catch (error) {
        draft.undo();
        throw error;
      }
    },
    pass(ms: number) {
      scene.now += ms;
      scene.decide(settleAll);
    },
    join(id: string) {
      const provisions = provisioners.includes(id);
      const capabilities = { provisions, coherentSchema: false, fencedDeletes: false };
      const asked = { url: `http://${id}`, incarnation: randomUUID(), capabilities, error: null };
      scene.decide((draft) => joinReplica(draft, id, asked as Parameters<typeof joinReplica>[2]));
    },
    lose: (id: string) =>
      scene.decide((draft) =>
        id === 'gateway'
          ? loseGateway(draft, state.gateways.get(id)!)
          : loseReplica(draft, state.replicas.get(id)!),
      ),
    graph: () => state.graphNamed(name)!,
    /** The operation as it now is. */
    latest: ({ id }: Operation) => state.operations.get(id)!,
    /** A step of the attempt that `operation` shows. */
    step(report: AgentStep, operation = state.underWayOn(scene.graph().uid)!) {
      const { replica, incarnation } = runnerOf(operation)!;
      const { graph, id: work, attempt } = operation;
      scene.decide((draft) =>
        reportStep(draft, replica, { incarnation, graph, work, attempt, report }),
      );
    },
    /** Gives the type of its first event. */
    report(replica: string, fingerprint: string, more: Partial<Report> = {}) {
      const { uid: graph, generation } = scene.graph();
      const incarnation = state.replicas.get(replica)!.incarnation!;
      const report = {
        graph,
        generation,
        fingerprint,
        schema: {},
        state: 'READY',
        error: null,
        attempts: 0,
        nextTryAt: null,
        authoritative: false,
        ...more,
      } as Report;
      return scene.decide((draft) => {
        reportBinding(draft, { replica, incarnation }, report);
        return draft.events[0]?.type;
      });
    },
  };
  scene.decide((draft) => declareCluster(draft, { engine, settings: {}, replicas: [] }));
  scene.decide((draft) => hearGateway(draft, 'gateway', 'http://gateway'));
  ['master', 'worker'].forEach(scene.join);
  return scene;
}

import { Gauge } from 'prom-client';
import type { Registry } from 'prom-client';
import type { Mirror } from '../client/mirror.ts';
import { bindingReport } from '../contract/graph.ts';
import { readings } from '../runtime/readings.ts';
import type { Reconciler } from './reconciler.ts';
import type { Session } from './session.ts';

export function exposeAgent(
  registry: Registry,
  parts: { mirror: Mirror; session: Session; reconciler: Reconciler },
): void {
  const { mirror, session, reconciler } = parts;
  const { gauge, counter } = readings(registry, 'graphwarden_agent_');
  gauge(
    'server_up',
    'Whether the server is usable and the coordinator knows this incarnation.',
    () => !!session.standing,
  );
  gauge('watch_connected', 'Whether the watch is connected.', () => mirror.health.connected);
  counter(
    'watch_reconnects_total',
    'How often the watch has connected again.',
    () => mirror.health.reconnects,
  );
  gauge('queued_graphs', 'Graphs that wait for a pass or are in one.', () => reconciler.queued);
  new Gauge({
    name: 'graphwarden_agent_bindings',
    help: "This replica's bindings, by the state last reported.",
    labelNames: ['state'],
    registers: [registry],
    collect() {
      const states = reconciler.bindingStates();
      for (const state of bindingReport.shape.state.options)
        this.set({ state }, states.filter((one) => one === state).length);
    },
  });
}

import { Counter, Gauge } from 'prom-client';
import type { Registry } from 'prom-client';
import { bindingReport } from '../contract/graph.ts';
import type { Agent, Figures } from './agent.ts';

const PREFIX = 'graphwarden_agent_';

/** One agent's figures, or those of each agent that a function gives, with the label `replica`. */
export function exposeAgents(registry: Registry, source: Agent | (() => Agent[])): void {
  const registers = [registry];
  const labelNames = typeof source === 'function' ? ['replica'] : [];
  const read = (): [Record<string, string>, Figures][] =>
    typeof source === 'function'
      ? source().map((agent) => [{ replica: agent.id }, agent.figures()])
      : [[{}, source.figures()]];

  function gauge(name: string, help: string, value: (figures: Figures) => number | boolean): void {
    new Gauge({
      ...{ name: PREFIX + name, help, labelNames, registers },
      collect() {
        this.reset();
        for (const [labels, figures] of read()) this.set(labels, Number(value(figures)));
      },
    });
  }

  gauge(
    'server_up',
    'Whether the server is usable and the coordinator knows this incarnation.',
    ({ membership }) => membership,
  );
  gauge('watch_connected', 'Whether the watch is connected.', ({ watch }) => watch.connected);
  gauge('queued_graphs', 'Graphs that wait for a pass or are in one.', ({ queued }) => queued);
  new Counter({
    name: `${PREFIX}watch_reconnects_total`,
    help: 'How often the watch has connected again.',
    labelNames,
    registers,
    collect() {
      this.reset();
      for (const [labels, { watch }] of read()) this.inc(labels, watch.reconnects);
    },
  });
  new Gauge({
    name: `${PREFIX}bindings`,
    help: "This replica's bindings, by the state last reported.",
    labelNames: [...labelNames, 'state'],
    registers,
    collect() {
      this.reset();
      for (const [labels, { bindings }] of read()) {
        for (const state of bindingReport.shape.state.options)
          this.set({ ...labels, state }, bindings.filter((one) => one === state).length);
      }
    },
  });
}

// What stands between the clients and the engine: Graphwarden, or nginx to show what the checker finds without it.
import type { Api } from '../../server/client/api.ts';
import { startNginx } from '../support/nginx.ts';
import type { Engine } from './engine.ts';
import type { Aftermath } from './history.ts';
import type { Rig } from './rig.ts';
import { startStage } from './stage.ts';

export interface Front {
  doors: string[];
  api?: Api;
  /** How long it may take, after the last fault, to finish what was begun, and again to settle. */
  patienceMs: number;
  look(expected: string[]): Promise<Pick<Aftermath, 'states' | 'alerts' | 'crashes'>>;
  logs(): Promise<Record<string, string>>;
}

async function graphwarden(rig: Rig, engine: Engine): Promise<Front> {
  const stage = await startStage(rig);
  const { api, params, parts } = stage;
  await engine.start(stage);
  return {
    doors: await stage.addGateways(engine),
    api,
    patienceMs: engine.patienceMs,
    async look(expected) {
      const graphs = await api.listGraphs({ params, query: { limit: 500 } });
      const states = Object.fromEntries(expected.map((name) => [name, 'unknown to the API']));
      for (const { name, status } of graphs.items) states[name] = status.state;
      const alerts = await api.listAlerts({ query: { state: 'open' } });
      return {
        states,
        alerts: alerts.items.map(({ summary }) => summary),
        crashes: [...parts].flatMap(([name, part]) =>
          part.crashes.map((last) => `${name}: ${last}`),
        ),
      };
    },
    async logs() {
      const events = await stage.postgres
        .query('SELECT at, actor, message FROM events ORDER BY revision')
        .then(
          (rows) =>
            rows
              .map(({ at, actor, message }) => `${at.toISOString()} ${actor}: ${message}`)
              .join('\n'),
          String,
        );
      return {
        ...Object.fromEntries([...parts].map(([name, { output }]) => [name, output])),
        events,
      };
    },
  };
}

async function nginx(rig: Rig, engine: Engine): Promise<Front> {
  if (!engine.startAlone) throw new Error(`The engine ${engine.name} needs Graphwarden.`);
  const { urls, stop } = await startNginx(await engine.startAlone(rig));
  rig.onStop(stop);
  return {
    doors: urls,
    // Nothing here repairs anything, so a longer wait would change nothing.
    patienceMs: 30_000,
    look: async () => ({ states: {}, alerts: [], crashes: [] }),
    logs: async () => ({}),
  };
}

export const FRONTS = { graphwarden, nginx };

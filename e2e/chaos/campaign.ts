import { setTimeout as sleep } from 'node:timers/promises';
import { check } from './checker.ts';
import type { Engine } from './engine.ts';
import type { Aftermath, Fault, History, Op } from './history.ts';
import { injectFaults } from './nemesis.ts';
import { randomStream } from './random.ts';
import { startStage } from './stage.ts';
import type { Stage } from './stage.ts';
import { createWorkload } from './workload.ts';

/** How long the cluster may take, after the last fault, to finish what was begun, and again to settle. */
const PATIENCE_MS = 180_000;
const REPLICAS = 3;

async function lookAt(stage: Stage, engine: Engine, expected: string[]): Promise<Aftermath> {
  const { api, params } = stage;
  const graphs = await api.listGraphs({ params, query: { limit: 500 } });
  const states = Object.fromEntries(expected.map((name) => [name, 'unknown to the API']));
  for (const { name, status } of graphs.items) states[name] = status.state;
  const alerts = await api.listAlerts({ query: { state: 'open' } });
  return {
    states,
    alerts: alerts.items.map(({ summary }) => summary),
    expected,
    ...(await engine.inspect(expected)),
    crashes: [...stage.parts].flatMap(([name, part]) =>
      part.crashes.map((last) => `${name}: ${last}`),
    ),
  };
}

/** Runs the load under `count` faults, and gives the history with each part's log. */
export async function runCampaign(name: string, engine: Engine, seed: number, count: number) {
  const began = performance.now();
  const now = () => performance.now() - began;
  const [ops, faults]: [Op[], Fault[]] = [[], []];
  const stage = await startStage();
  try {
    await engine.start(stage);
    const doors = await stage.addGateways(name, REPLICAS);
    const workload = createWorkload({ seed, engine, doors, api: stage.api, now, ops });
    await workload.start();
    await injectFaults(stage.targets, count, { random: randomStream(seed, 'faults'), now, faults });
    await workload.finish(PATIENCE_MS);

    const expected = [...workload.served].map(({ graph }) => graph);
    for (const deadline = now() + PATIENCE_MS; ; await sleep(1000)) {
      const aftermath = await lookAt(stage, engine, expected).catch((error) =>
        now() < deadline ? undefined : Promise.reject(error),
      );
      if (!aftermath) continue;
      const history: History = { seed, engine: name, ops, faults, aftermath };
      const unsettled = check(history).some(({ ops, rule }) => !ops.length && rule !== 'exercised');
      if (unsettled && !aftermath.crashes.length && now() < deadline) continue;
      const logs = Object.fromEntries([...stage.parts].map(([name, { output }]) => [name, output]));
      const events = await stage.postgres.query(
        'SELECT at, actor, message FROM events ORDER BY revision',
      );
      logs.events = events
        .map(({ at, actor, message }) => `${at.toISOString()} ${actor}: ${message}`)
        .join('\n');
      return { history, logs, began: new Date(performance.timeOrigin + began) };
    }
  } finally {
    await stage.stop();
  }
}

// A steady, light load. Every name is new, so that whatever is remembered by name shows as growth.
import { randomInt } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { graphOn, knows, person, vertexPath } from '../../e2e/support/builtin.ts';
import type { Cluster } from '../../e2e/support/cluster.ts';
import { graphClient } from '../../e2e/support/native.ts';
import { watchSockets } from '../../e2e/support/proxy.ts';
import type { Proxy } from '../../e2e/support/proxy.ts';
import { numbered, standInFleet } from '../../e2e/support/stand-in-fleet.ts';
import { until } from '../../e2e/support/until.ts';
import { connectWith } from '../../server/client/node-socket.ts';
import { Watch } from '../../server/client/watch.ts';
import type { Position } from '../../server/contract/replica.ts';
import { pause } from '../../server/runtime/pause.ts';

const PASSING_GRAPHS = 6;
const LASTING_PEOPLE = 40;
const folk = (...properties: string[]) => ({
  on: 'vertices' as const,
  label: 'person',
  properties,
});

async function succeed(call: Promise<{ status: number; body: unknown }>) {
  const { status, body } = await call;
  if (status >= 300) throw new Error(`${status} ${JSON.stringify(body)}`);
}

/** `links` carry the connections of some parts to the coordinators. */
export async function startLoad(cluster: Cluster, links: Proxy[]) {
  const { api, coordinators, gateways } = cluster;
  const urls = coordinators.map(({ url }) => url);
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const tally: Record<string, { done: number; failed: number }> = {};
  const loops: Promise<void>[] = [];

  /** One call at a time. It makes up for a slow stretch, as the tables' sizes follow the rate. */
  function every(ms: number, what: string, step: (turn: number) => Promise<unknown>) {
    const count = (tally[what] = { done: 0, failed: 0 });
    const began = performance.now();
    const run = async () => {
      for (let turn = 0; !stop.signal.aborted; turn++) {
        await step(turn).then(
          () => count.done++,
          (error) => count.failed++ < 5 && console.error(`  ${what}: ${error.message}`),
        );
        await pause(Math.max(0, began + (turn + 1) * ms - performance.now()), stop.signal);
      }
    };
    loops.push(run());
  }

  const create = (name: string, mode: 'direct' | 'deferred') =>
    api.createGraph({
      params: cluster.graph(name),
      body: { template: 'social', schema: { search: { folk: folk('city') } }, index: { mode } },
    });
  const passing = numbered('first', PASSING_GRAPHS);
  for (const name of ['lasting', ...passing]) await create(name, 'deferred');
  const through = (name: string) => graphOn(gateways[0], name);
  /** The oldest graphs are left alone, as their drop is near. */
  const young = () => passing.at(-1 - randomInt(PASSING_GRAPHS / 2))!;

  every(5000, 'creates, each with a drop', async (turn) => {
    await create(`g${turn}`, turn % 2 ? 'direct' : 'deferred');
    passing.push(`g${turn}`);
    const oldest = passing.shift()!;
    if (turn % 2) await api.dropGraph({ params: cluster.graph(oldest) });
    else await succeed(graphClient(gateways[0].url, oldest).drop());
  });
  every(5000, 'schema changes', (turn) => {
    if (turn % 2) return graphClient(gateways[0].url, young()).addKey(`key${turn}`);
    const search = { [`index${turn}`]: folk('age'), ...(turn && { [`index${turn - 2}`]: null }) };
    return api.changeSchema({ params: cluster.graph('lasting'), body: { schema: { search } } });
  });
  every(800, 'writes to the lasting graph', async (turn) => {
    const graph = through('lasting');
    await succeed(graph.post('/graph/vertices', person(`p${turn}`, { city: 'Oslo', age: turn })));
    if (turn >= LASTING_PEOPLE)
      await succeed(graph.delete(vertexPath(`1:p${turn - LASTING_PEOPLE}`)));
  });
  every(1000, 'writes to passing graphs', async (turn) => {
    const graph = through(young());
    const people = [`a${turn}`, `b${turn}`].map((name) => person(name, { city: 'Oslo' }));
    await succeed(graph.post('/graph/vertices/batch', people));
    await succeed(graph.post('/graph/edges', knows(`a${turn}`, `b${turn}`)));
  });
  every(500, 'searches', (turn) =>
    succeed(through(turn % 2 ? young() : 'lasting').get('/search/folk', { text: 'oslo' })),
  );
  every(2000, 'requests for unknown graphs', async (turn) => {
    const { status } = await through(`absent${turn}`).get('/graph/vertices');
    if (status !== 404) throw new Error(`It was answered with ${status}.`);
  });

  let position: Position | undefined;
  every(1000, 'watchers that came and went', async (turn) => {
    const leave = new AbortController();
    const asks = [{}, { from: position }, { onDigest() {}, onVitals() {}, onIndexes() {} }][
      turn % 3
    ];
    const options = { urls: [urls[turn % urls.length]], connect: connectWith(undefined), ...asks };
    const watch = new Watch(options, leave.signal);
    await until('the watch is current', () => watch.health.connected)
      .then(() => pause(500, stop.signal))
      .finally(() => leave.abort());
    if (turn % 3 === 0) position = watch.health.position!;
  });
  every(15_000, "cuts of the parts' watches", async () => {
    for (const link of links) link.cut(watchSockets);
  });

  // Built-in servers do not fail to bind on request, so a second cluster's only replica is a stand-in.
  const troubled = numbered('troubled', 30);
  const fleet = await standInFleet(urls[0], {
    cluster: 'troubled',
    graphs: troubled,
    replicas: ['r'],
  });
  const isOpen = async (name: string) =>
    (await api.listAlerts({ query: { state: 'open', cluster: 'troubled' } })).items.some(
      ({ graph }) => graph?.name === name,
    );
  every(6000, 'alerts raised and resolved', async (turn) => {
    const name = troubled[turn % troubled.length];
    await fleet.report('r', [name], { state: 'FAILED', error: `Failure ${turn}`, attempts: 1 });
    await until(`${name} has an alert`, () => isOpen(name));
    await fleet.report('r', [name]);
    await until(`the alert of ${name} is resolved`, async () => !(await isOpen(name)));
  });

  return {
    tally,
    async stop() {
      stop.abort();
      await Promise.all(loops);
      await fleet.stop();
    },
  };
}

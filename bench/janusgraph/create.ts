// From the return of a create until every server answers a query on the new graph: stock beside Graphwarden.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  discardGraph,
  freshGraph,
  query,
  startJanusCluster,
  stockCreate,
} from '../../e2e/support/janus-cluster.ts';
import { servers } from '../../e2e/support/janusgraph.ts';
import { startPostgres } from '../../e2e/support/postgres.ts';
import { ms, percentile, report } from '../report.ts';
import { record } from '../results.ts';

const ROUNDS = 3;
const RETRY_MS = 50;
const GIVE_UP_MS = 90_000;
const TARGET = 20;
/** Each server looks for new graphs this often, so where in that period a create ends decides its wait. */
const BINDER_MS = 20_000;

interface Sample {
  createMs: number;
  usableMs: number;
  failures: number;
}

async function sample(create: () => Promise<unknown>, name: string): Promise<Sample> {
  const began = performance.now();
  await create();
  const returned = performance.now();
  let failures = 0;
  await Promise.all(
    servers.map(async ({ url }) => {
      for (;;) {
        try {
          return await query(url, name, 'g.V().limit(1).count()');
        } catch (error) {
          if (performance.now() - returned > GIVE_UP_MS) throw error;
          failures++;
          await sleep(RETRY_MS);
        }
      }
    }),
  );
  return { createMs: returned - began, usableMs: performance.now() - returned, failures };
}

/** Needs the stock cluster up, and no agent running: one would bind the stock graphs. */
export async function measureCreates() {
  const names = (prefix: string) => Array.from({ length: ROUNDS }, () => freshGraph(prefix).name);
  const [stockNames, ourNames] = [names('stock'), names('ours')];
  const ours: Sample[] = [];
  let stock: Sample[];
  try {
    // Spread over one period. Run in turn, each would begin just after the look that ended the last.
    stock = await Promise.all(
      stockNames.map(async (name, round) => {
        await sleep((round * BINDER_MS) / ROUNDS);
        return sample(() => stockCreate(0, name), name);
      }),
    );
    await Promise.all(stockNames.map(discardGraph));
    const cluster = await startJanusCluster({ gateways: 0, database: await startPostgres() });
    try {
      for (const name of ourNames) {
        const asked = { params: cluster.graph(name), query: { timeout: '2m' }, body: {} };
        ours.push(await sample(() => cluster.api.createGraph(asked), name));
      }
    } finally {
      await cluster.stop();
    }
  } finally {
    await Promise.all([...stockNames, ...ourNames].map(discardGraph));
  }

  const median = (samples: Sample[], of: (one: Sample) => number) =>
    percentile(samples.map(of), 0.5);
  const usable = (samples: Sample[]) => median(samples, ({ usableMs }) => usableMs);
  const row = (way: string, samples: Sample[]) => [
    way,
    ms(median(samples, ({ createMs }) => createMs)),
    ms(usable(samples)),
    ms(median(samples, ({ createMs, usableMs }) => createMs + usableMs)),
    samples.reduce((sum, { failures }) => sum + failures, 0),
  ];
  const ratio = usable(stock) / usable(ours);
  report(`A new graph on ${servers.length} JanusGraph servers, medians of ${ROUNDS}`, [
    ['', 'create', 'then usable on each', 'in all', 'failed queries'],
    row('ConfiguredGraphFactory', stock),
    row('Graphwarden', ours),
  ]);
  const verdict = record({
    id: 'janusgraph.create',
    label: 'How much sooner than stock a new graph is usable on every server',
    value: ratio,
    target: TARGET,
    atMost: false,
  });
  console.log(
    `  Usable ${ratio.toFixed(0)} times sooner after the return; the target is ${TARGET}: ${verdict}.`,
  );
}

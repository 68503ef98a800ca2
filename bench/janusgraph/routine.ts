import { setTimeout as sleep } from 'node:timers/promises';
import { groovy } from '../../e2e/support/janusgraph.ts';
import { until } from '../../e2e/support/until.ts';
import { ms, percentile, report } from '../report.ts';
import { record, SCALE } from '../results.ts';
import { load } from './stage.ts';
import type { Stage } from './stage.ts';

const VERTICES = 10_000;
const READS = { clients: 4, rounds: 6, ms: 6000 * SCALE, target: 1.2 };
const FILL = `
def graph = ConfiguredGraphFactory.open(input.graph)
def ids = (1..input.count).collect { graph.addVertex(T.label, 'person', 'name', 'person ' + it).id() }
graph.tx().commit()
ids`;
const READ = `
def g = ConfiguredGraphFactory.open(input.graph).traversal()
try { g.V(input.id as long).values('name').next() } finally { g.tx().rollback() }`;

/** Clients' reads with a routine verify under way, and with none, in turns. */
export async function measureRoutine(stage: Stage) {
  const graph = await stage.unlogged();
  const ids: number[] = [];
  while (ids.length < VERTICES)
    ids.push(...(await groovy(0, FILL, { graph: graph.name, count: 1000 })));
  const { uid } = await graph.index();
  const { database } = stage.cluster;

  async function readTimes(verifying: boolean) {
    await database.query(
      `INSERT INTO index_verifies (index, id, repair, routine, state) VALUES ($1, gen_random_uuid(), true, true, $2)
       ON CONFLICT (index) DO UPDATE SET state = $2, routine = true, again = false, total = NULL, checked = 0,
         side = 'graph', after = NULL, "requestedAt" = now()`,
      [uid, verifying ? 'waiting' : 'done'],
    );
    if (verifying) await until('it has begun', async () => (await graph.index()).verify?.checked);
    const times: number[] = [];
    await load(READS.clients, READS.ms, async (client) => {
      const began = performance.now();
      await groovy(client % 2, READ, {
        graph: graph.name,
        id: ids[(times.length * 7919) % ids.length],
      });
      times.push(performance.now() - began);
      await sleep(5);
    });
    return times;
  }

  for (const verifying of [true, true, true, false]) await readTimes(verifying);
  const [without, during]: number[][] = [[], []];
  for (let round = 0; round < READS.rounds; round++) {
    during.push(...(await readTimes(true)));
    without.push(...(await readTimes(false)));
  }
  const [quiet, busy] = [without, during].map((times) => percentile(times, 0.99));
  const label = 'Reads during a routine verify: p99 against none';
  const verdict = record({
    id: 'janusgraph.routine-p99',
    label,
    value: busy / quiet,
    target: READS.target,
    atMost: true,
  });
  report(`Reads by id on ${VERTICES} vertices, ${during.length} of them during a routine verify`, [
    ['p99 without', 'p99 during', 'ratio', `target ${READS.target}`],
    [ms(quiet), ms(busy), (busy / quiet).toFixed(2), verdict],
  ]);
}

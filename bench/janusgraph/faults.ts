import { setTimeout as sleep } from 'node:timers/promises';
import type { FollowedGraph } from '../../e2e/support/followed-cluster.ts';
import { groovy, openSearch } from '../../e2e/support/janusgraph.ts';
import { until } from '../../e2e/support/until.ts';
import { ms, percentile, report } from '../report.ts';
import { record, SCALE } from '../results.ts';
import { commit, load } from './stage.ts';
import type { Stage } from './stage.ts';

/** As many as a server has script threads. */
const WRITERS = 8;
const WRITER_PAUSE_MS = 100;
const HANG = { rounds: 3, ms: 6000 * SCALE, target: 1.2 };

const READ = `
  def g = ConfiguredGraphFactory.open(input.graph).traversal()
  try { g.V(input.id as long).values('name').next() } finally { g.tx().rollback() }`;

/** The time of each read by id on one server, while its writers go on. A hang ends with the stretch. */
async function readTimes({ toSearch }: Stage, graph: FollowedGraph, hung: boolean) {
  const { id } = await commit(0, graph);
  const times: number[] = [];
  if (hung) toSearch.silence();
  await Promise.all([
    load(WRITERS, HANG.ms, () => commit(0, graph).then(() => sleep(WRITER_PAUSE_MS))),
    sleep(WRITER_PAUSE_MS).then(() =>
      load(1, HANG.ms - WRITER_PAUSE_MS, async () => {
        const began = performance.now();
        await groovy(0, READ, { graph: graph.name, id });
        times.push(performance.now() - began);
        await sleep(5);
      }),
    ),
    sleep(HANG.ms).then(() => {
      toSearch.heal();
      if (hung) toSearch.cut();
    }),
  ]);
  return times;
}

export async function measureHang(stage: Stage) {
  const [stock, deferred] = await Promise.all([stage.faulty.stock(), stage.deferred()]);
  const sides = Object.entries({ stock, deferred }).map(([name, graph]) => ({
    ...{ name, graph },
    ...{ healthy: [] as number[], hung: [] as number[] },
  }));
  for (const { graph } of sides) await readTimes(stage, graph, false);
  for (let round = 0; round < HANG.rounds; round++) {
    for (const { graph, healthy, hung } of sides) {
      healthy.push(...(await readTimes(stage, graph, false)));
      hung.push(...(await readTimes(stage, graph, true)));
      await stage.untilDrained(deferred);
    }
  }
  report(`Reads by id beside ${WRITERS} writers, while the index hangs for ${HANG.ms / 1000} s`, [
    ['', '', 'healthy', 'hung', 'ratio', `target ${HANG.target}`],
    ...sides.flatMap(({ name, healthy, hung }) =>
      [0.5, 0.95].map((share) => {
        const [well, ill] = [healthy, hung].map((times) => percentile(times, share));
        const judged =
          name === 'deferred'
            ? record({
                id: `janusgraph.hang-p${share * 100}`,
                label: `Reads while the index hangs: p${share * 100} against a healthy index`,
                value: ill / well,
                target: HANG.target,
                atMost: true,
              })
            : '';
        return [name, `p${share * 100}`, ms(well), ms(ill), (ill / well).toFixed(2), judged];
      }),
    ),
  ]);
}

const REPAIR = { rounds: Math.ceil(3 * SCALE), targetMs: 15_000 };

/** A commit is acknowledged while its index write cannot be delivered, on a graph so quiet that its log is read least often. */
export async function measureRepair(stage: Stage) {
  const { toSearch, shield, faulty } = stage;
  const [stock, direct, deferred] = await Promise.all([
    faulty.stock(),
    faulty.direct(),
    stage.deferred(),
  ]);
  const has = async (graph: FollowedGraph, id: string) =>
    (await openSearch('GET', `/${graph.stored.people}/_doc/${id}`)).status === 200;
  const followed = [direct, deferred].map((graph) => ({ graph, times: [] as number[] }));
  const lostByStock: string[] = [];

  await shield.stop();
  for (let round = 0; round < REPAIR.rounds; round++) {
    for (const { graph } of followed)
      await until('the log is quiet', async () => (await graph.index()).lagMs === 0);
    toSearch.refuse();
    const began = performance.now();
    const [ofStock, ...lost] = await Promise.all(
      [stock, direct, deferred].map((graph) => commit(0, graph)),
    );
    for (const [side, { graph }] of followed.entries())
      if (await has(graph, lost[side].document)) throw new Error('The write was not lost.');
    toSearch.heal();
    lostByStock.push(ofStock.document);
    await Promise.all(
      followed.map(async ({ graph, times }, side) => {
        await until('the write is repaired', () => has(graph, lost[side].document), 300_000);
        times.push(performance.now() - began);
      }),
    );
  }
  await shield.start();

  const found = await Promise.all(lostByStock.map((id) => has(stock, id)));
  report('From a lost write to its repair', [
    ['', 'median', 'worst', `target ${REPAIR.targetMs / 1000} s`],
    ['stock', `${found.filter(Boolean).length} of ${found.length} repaired`, '', ''],
    ...followed.map(({ times }, side) => {
      const worst = Math.max(...times);
      const mode = ['direct', 'deferred'][side];
      return [
        mode,
        ms(percentile(times, 0.5)),
        ms(worst),
        record({
          id: `janusgraph.repair-${mode}`,
          label: `A lost index write is repaired in ${mode} mode, at worst`,
          value: worst / 1000,
          target: REPAIR.targetMs / 1000,
          atMost: true,
          unit: 's',
        }),
      ];
    }),
  ]);
}

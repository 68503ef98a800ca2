import { setTimeout as sleep } from 'node:timers/promises';
import { groovy } from '../../e2e/support/janusgraph.ts';
import { report } from '../report.ts';
import { record, scaled } from '../results.ts';
import { inTurns } from '../turns.ts';
import type { Stage } from './stage.ts';

const AT_ONCE = 2000;
const VERTICES = scaled(500) * AT_ONCE;
const LOADERS = 4;
const TARGET = 2;
const FILL = `
def graph = ConfiguredGraphFactory.open(input.graph)
input.count.times { graph.addVertex(T.label, 'person', 'name', 'person ' + (input.first + it)) }
graph.tx().commit()
true`;
/** The job outlasts a script's deadline, so it is kept where the next script finds it. */
const REINDEX = `
def management = ConfiguredGraphFactory.open(input).openManagement()
System.properties.put('reindex', management.updateIndex(management.getGraphIndex('people'), SchemaAction.REINDEX))
management.commit()
true`;
const REINDEXED = `
def job = System.properties.get('reindex')
job.done ? System.properties.remove('reindex').get().getCustom('doc-updates') : -1`;

/** A verify of a sound index, and JanusGraph's only other way to be sure of it: writing it all again. */
export async function measureVerify(stage: Stage) {
  const graph = await stage.large();
  const { api } = stage.cluster;
  let next = 0;
  await Promise.all(
    Array.from({ length: LOADERS }, async (_, loader) => {
      while (next < VERTICES) {
        const first = (next += AT_ONCE);
        await groovy(loader % 2, FILL, { graph: graph.name, first, count: AT_ONCE });
      }
    }),
  );

  async function seconds(start: () => Promise<unknown>, covered: () => Promise<number>) {
    const began = performance.now();
    await start();
    let count = await covered();
    for (; count < 0; count = await covered()) await sleep(250);
    if (count !== VERTICES) throw new Error(`It covered ${count} elements of ${VERTICES}.`);
    return (performance.now() - began) / 1000;
  }
  const params = { ...stage.cluster.graph(graph.name), index: 'people' };
  const [verify, reindex] = await inTurns([
    () =>
      seconds(
        () => api.verifyIndex({ params }),
        async () => {
          const { state, checked, missing, stale, orphaned } = (await graph.index()).verify!;
          return state === 'done' ? checked - missing - stale - orphaned : -1;
        },
      ),
    () =>
      stage.asStock(graph, () =>
        seconds(
          () => groovy(0, REINDEX, graph.name),
          () => groovy(0, REINDEXED, null),
        ),
      ),
  ]);

  const label = `A verify of ${VERTICES.toLocaleString('en')} vertices: speed against a reindex`;
  const value = reindex / verify;
  const verdict = record({ id: 'janusgraph.verify', label, value, target: TARGET, atMost: false });
  report(label, [
    ['verify', 'reindex', 'ratio', `target ${TARGET}`],
    [`${verify.toFixed(1)} s`, `${reindex.toFixed(1)} s`, value.toFixed(2), verdict],
  ]);
}

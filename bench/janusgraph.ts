// On two stock JanusGraph servers, each beside stock in the same run. BENCH_PARTS names the parts to run, and
// BENCH_SCALE shortens or lengthens the loads.
import startStockEngines from '../e2e/janusgraph/stock-cluster.ts';

const PARTS = ['create', 'commits', 'drain', 'hang', 'repair', 'routine', 'verify'];

const asked = process.env.BENCH_PARTS?.split(',') ?? PARTS;
const unknown = asked.find((name) => !PARTS.includes(name));
if (unknown !== undefined)
  throw new Error(`BENCH_PARTS names "${unknown}". The parts are: ${PARTS.join(', ')}.`);

process.env.JANUSGRAPH_FULL_SPEED ??= '1';
const stopEngines = await startStockEngines();
try {
  // The launcher reads its settings when it is loaded, so what uses it is loaded only now.
  if (asked.includes('create')) await (await import('./janusgraph/create.ts')).measureCreates();

  const { measureCommits, measureDrain } = await import('./janusgraph/commits.ts');
  const { measureHang, measureRepair } = await import('./janusgraph/faults.ts');
  const measures = Object.entries({
    commits: measureCommits,
    drain: measureDrain,
    hang: measureHang,
    repair: measureRepair,
    routine: (await import('./janusgraph/routine.ts')).measureRoutine,
    verify: (await import('./janusgraph/verify.ts')).measureVerify,
  }).filter(([name]) => asked.includes(name));
  if (measures.length) {
    const stage = await (await import('./janusgraph/stage.ts')).startStage();
    try {
      for (const [, measure] of measures) await measure(stage);
    } finally {
      await stage.stop();
    }
  }
} finally {
  await stopEngines();
}

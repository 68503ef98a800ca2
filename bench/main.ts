// Runs the benchmarks that are named, or all of them, one after another.
import { hardware } from './results.ts';

const BENCHMARKS = [
  'hugegraph',
  'janusgraph',
  'gateway',
  'watch',
  'failover',
  'indexing',
  'dashboard',
  'scale',
  'soak',
];

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !BENCHMARKS.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${BENCHMARKS.join(', ')}.`);
  process.exit(2);
}

console.log(hardware());
for (const name of asked.length ? asked : BENCHMARKS) await import(`./${name}.ts`);

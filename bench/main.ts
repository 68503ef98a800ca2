// Runs the benchmarks that are named, or all of them, one after another.
import { cpus, totalmem } from 'node:os';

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

console.log(
  `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
for (const name of asked.length ? asked : BENCHMARKS) await import(`./${name}.ts`);

// npm run chaos -- --seed N --engine E [--faults N] [--front nginx]. With a file's name, it judges that saved history.
import { randomInt } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { checkedBy, wholeNumber } from '../../server/cli/options.ts';
import { root } from '../support/scratch.ts';
import { runCampaign } from './campaign.ts';
import { check } from './checker.ts';
import { FRONTS } from './front.ts';
import type { History } from './history.ts';
import { report } from './report.ts';

/** Each is loaded only when it is chosen, as the stock ones read their launchers' state. */
const ENGINES = {
  builtin: async () => (await import('./engines/builtin.ts')).builtinEngine({ openSearch }),
  hugegraph: async () => (await import('./engines/hugegraph.ts')).hugegraphEngine(),
  janusgraph: async () => (await import('./engines/janusgraph.ts')).janusgraphEngine(),
};

const command = new Command('npm run chaos --')
  .argument('[history]', 'judge this saved history, and run nothing')
  .option('--seed <number>', 'decides the faults and the load', checkedBy(wholeNumber(0, 2 ** 31)))
  .option('--faults <count>', 'how many', checkedBy(wholeNumber(0, 1_000_000)), 100)
  .addOption(new Option('--engine <name>').choices(Object.keys(ENGINES)).default('builtin'))
  .addOption(
    new Option('--front <name>', 'what clients connect to')
      .choices(Object.keys(FRONTS))
      .default('graphwarden'),
  )
  .option('--no-opensearch', "keep all of the built-in engine's indexes in PostgreSQL")
  .parse();
const { seed = randomInt(2 ** 31), faults, engine, front, opensearch: openSearch } = command.opts();

async function run(): Promise<History> {
  console.log(`Seed ${seed}: ${faults} faults on ${engine}, behind ${front}.`);
  const { history, logs, began } = await runCampaign({
    engine: await ENGINES[engine](),
    front,
    seed,
    faults,
  });
  const folder = join(root, 'test-results', `chaos-${engine}-${front}-${seed}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'history.json'), JSON.stringify(history));
  for (const [name, text] of Object.entries(logs)) writeFileSync(join(folder, `${name}.log`), text);
  console.log(
    `Times count from ${began.toISOString()}. The history and the logs are in ${folder}.`,
  );
  return history;
}

const [saved] = command.args;
const history = saved ? JSON.parse(readFileSync(saved, 'utf8')) : await run();
const violations = check(history);
console.log(report(history, violations));
process.exit(violations.length ? 1 : 0);

import { Command } from 'commander';
import type { Api } from '../../client/api.ts';
import { badInput } from '../../contract/api/problem.ts';
import { DEFAULT_SPACE, graphPath } from '../../contract/names.ts';
import type { GraphPlan } from '../../contract/routes/schemas.ts';
import { ELEMENT_NOUNS } from '../../contract/schema/diff.ts';
import type { DeclaredGraph } from '../../contract/schema/graph-file.ts';
import { costInWords } from '../../contract/state/operation-words.ts';
import { EXIT } from '../exit-codes.ts';
import { everyPage, operation } from '../operate/console.ts';
import type { ConsoleFlags, Outcome } from '../operate/console.ts';
import { follow, following } from '../operate/follow.ts';
import type { FollowFlags } from '../operate/follow.ts';
import { ask, print, table } from '../terminal.ts';

interface Flags extends FollowFlags {
  file: string[];
  graph?: string;
  space?: string;
  prune?: true;
  yes?: true;
}

const SIGNS = { remove: '-', add: '+', change: '~' };
/** A large plan is sent, planned and answered. */
const DEADLINE_MS = 60_000;

const drifts = ({ generation, steps }: GraphPlan): boolean =>
  generation === null || steps.length > 0;

function planLines(plans: GraphPlan[], prune: boolean): string[] {
  const lines = plans
    .filter(drifts)
    .flatMap((plan) => [
      `${graphPath(plan)}${plan.generation === null ? ' is to be created' : `, at generation ${plan.generation}`}:`,
      ...table(
        plan.steps.map((step) => [
          `  ${SIGNS[step.action]} ${ELEMENT_NOUNS[step.section]} ${step.name}`,
          `[${step.action === 'remove' && !prune ? 'kept, without --prune' : costInWords(step)}]`,
          step.words,
        ]),
      ),
    ]);
  const equal = plans.filter((plan) => !drifts(plan));
  const [only] = equal;
  if (equal.length > 1) lines.push(`${equal.length} graphs are as declared.`);
  else if (only) lines.push(`${graphPath(only)} is as declared.`);
  return lines.length ? lines : ['The files declare no graph.'];
}

/** A command that reads graphs from files. */
function reading(
  command: Command,
  run: (api: Api, graphs: DeclaredGraph[], flags: Flags) => Promise<Outcome>,
): Command {
  command
    .requiredOption(
      '-f, --file <path>',
      'YAML or JSON, or a folder of such files; - reads standard input; repeat it for several',
      (path, earlier?: string[]) => [...(earlier ?? []), path],
    )
    .option('--graph <name>', 'the name of the one graph in the files, in place of its own')
    .option('--space <name>', "the graph space, in place of each graph's own")
    .option('--prune', 'remove the indexes, labels and properties that the files lack');
  return operation<Flags>(command, async (api, flags) => {
    const { withGraphFiles } = await import('../files/graph-files.ts');
    return withGraphFiles(flags.file, flags, (graphs) => run(api, graphs, flags));
  });
}

function plan(
  api: Api,
  graphs: DeclaredGraph[],
  { cluster, prune }: Flags,
): Promise<{ graphs: GraphPlan[] }> {
  return api.planGraphs({ params: { cluster }, body: { graphs, prune }, deadlineMs: DEADLINE_MS });
}

async function apply(api: Api, declared: DeclaredGraph[], flags: Flags): Promise<Outcome> {
  const { cluster, prune = false } = flags;
  const planned = (await plan(api, declared, flags)).graphs;
  if (!flags.json) print(...planLines(planned, prune));
  const deletes = prune && planned.some(({ steps }) => steps.some(({ cost }) => cost === 'delete'));
  if (
    deletes &&
    process.stdin.isTTY &&
    !flags.yes &&
    (await ask('This deletes data. Type yes to go on: ')) !== 'yes'
  )
    throw badInput([{ field: '--prune', rule: 'was not confirmed, so nothing was changed' }]);

  // Nothing is removed that the plan did not show.
  const graphs = declared.map((graph, at) => ({
    ...graph,
    basedOn: (prune && planned[at]?.generation) || undefined,
  }));
  const { operations } = await api.applyGraphs({
    params: { cluster },
    body: { graphs, prune },
    deadlineMs: DEADLINE_MS,
  });
  const { data, ...outcome } = await follow(api, operations, flags);
  return { ...outcome, data: { graphs: planned, operations: data } };
}

export function planCommand(): Command {
  const description = `Show what apply would change and what each step costs, and exit with ${EXIT.drift} if anything differs`;
  return reading(new Command('plan').description(description), async (api, graphs, flags) => {
    const data = await plan(api, graphs, flags);
    return {
      data,
      lines: planLines(data.graphs, flags.prune ?? false),
      exitCode: data.graphs.some(drifts) ? EXIT.drift : undefined,
    };
  });
}

export function applyCommand(): Command {
  const command = new Command('apply').description(
    'Create the graphs that files declare, and change those that differ',
  );
  return reading(
    following(command).option('--yes', 'do not ask before deleting data, on a terminal'),
    apply,
  );
}

export function exportCommand(): Command {
  const command = new Command('export')
    .description('Print a graph with its schema as YAML, or all graphs')
    .argument('[name]', 'the graph; the default is all of them')
    .option(
      '--space <name>',
      `only this graph space; for one graph the default is ${DEFAULT_SPACE}`,
    );
  return operation<ConsoleFlags & { space?: string }>(
    command,
    async (api, { cluster, space }, name) => {
      const graphs = await everyPage((page) =>
        api.exportGraphs({
          params: { cluster },
          query: { ...page, limit: 100, space, name: name || undefined },
        }),
      );
      const { toYaml } = await import('../../contract/files/schema-text.ts');
      return { data: { graphs }, lines: [toYaml({ graphs }).trimEnd()] };
    },
  );
}

import { Command, Option } from 'commander';
import { z } from 'zod';
import type { Api } from '../../client/api.ts';
import { limits } from '../../contract/limits.ts';
import { DEFAULT_SPACE, graphPath } from '../../contract/names.ts';
import { badInput } from '../../contract/api/problem.ts';
import { templateName } from '../../contract/schema/templates.ts';
import type { TemplateName } from '../../contract/schema/templates.ts';
import type { GraphView } from '../../contract/state/views.ts';
import { waitLevel } from '../../contract/state/wait.ts';
import type { WaitLevel } from '../../contract/state/wait.ts';
import { everyPage, operation } from '../operate/console.ts';
import type { ConsoleFlags, Outcome } from '../operate/console.ts';
import { statusLines, withProgress } from '../operate/progress.ts';
import { withSchemaFile } from '../operate/spec-file.ts';
import { checkedBy, timeoutOption } from '../options.ts';
import { ask, table } from '../terminal.ts';

interface Flags extends ConsoleFlags {
  space: string;
  wait: WaitLevel;
  timeout: string;
  template?: TemplateName;
  schema?: string;
  set?: Record<string, string>;
  yes?: true;
}

type Params = { cluster: string; space: string; name: string };

const setting = z.string().regex(/^[^=]+=/, 'must be NAME=VALUE');

function waiting(command: Command, levels: readonly string[] = waitLevel.options): Command {
  return command
    .addOption(
      new Option('--wait <level>', 'how many replicas to wait for').choices(levels).default('all'),
    )
    .addOption(timeoutOption('how long to wait', '30s', limits.waitMs));
}

/** A command about one graph. */
function about(
  command: Command,
  run: (api: Api, params: Params, flags: Flags) => Promise<Outcome>,
): Command {
  command
    .argument('<name>', 'the graph')
    .option('--space <name>', 'its graph space', DEFAULT_SPACE);
  return operation<Flags>(command, (api, flags, name) =>
    run(api, { cluster: flags.cluster, space: flags.space, name }, flags),
  );
}

const shown = (graph: GraphView): Outcome => ({ data: graph, lines: statusLines(graph) });

async function create(api: Api, params: Params, flags: Flags): Promise<Outcome> {
  const { wait, timeout, template, set: config } = flags;
  const graph = await withSchemaFile(flags.schema, (schema) =>
    withProgress(api, flags, params, () =>
      api.createGraph({ params, query: { wait, timeout }, body: { schema, template, config } }),
    ),
  );
  return shown(graph);
}

async function confirmDrop(params: Params): Promise<void> {
  const question = `This deletes ${graphPath(params)} and its data. Type its name to go on: `;
  if ((await ask(question)) !== params.name)
    throw badInput([{ field: 'name', rule: 'was not confirmed, so nothing was dropped' }]);
}

async function drop(api: Api, params: Params, flags: Flags): Promise<Outcome> {
  if (process.stdin.isTTY && !flags.yes)
    await api.getGraph({ params }).then(() => confirmDrop(params));
  const query = { wait: flags.wait === 'none' ? 'none' : 'all', timeout: flags.timeout } as const;
  const graph = await withProgress(api, flags, params, () => api.dropGraph({ params, query }));
  return {
    data: graph,
    lines: [`${graphPath(params)} is ${query.wait === 'none' ? 'being dropped' : 'dropped'}.`],
  };
}

async function list(
  api: Api,
  flags: ConsoleFlags & { space?: string; state?: string; search?: string },
): Promise<Outcome> {
  const { cluster, space, search } = flags;
  const filter = { space, search, state: flags.state?.toUpperCase() };
  const graphs = await everyPage((page) =>
    api.listGraphs({ params: { cluster }, query: { ...page, ...filter } }),
  );
  const rows = graphs.map(({ space, name, origin, generation, status }) => [
    space,
    name,
    status.state,
    `${status.ready}/${status.total}`,
    String(generation),
    origin,
  ]);
  return {
    data: graphs,
    lines: table([['SPACE', 'NAME', 'STATE', 'READY', 'GENERATION', 'ORIGIN'], ...rows]),
  };
}

export function graphCommand(): Command {
  const graph = new Command('graph').description('Create, inspect and drop graphs');
  const verb = (name: string, description: string): Command =>
    graph.command(name).description(description);

  about(
    waiting(verb('create', 'Create a graph, and wait until replicas serve it'))
      .addOption(
        new Option('--template <name>', 'a ready-made schema').choices(templateName.options),
      )
      .option('--schema <file>', 'a schema in JSON or YAML; - reads standard input')
      .option(
        '--set <name=value>',
        "one of the engine's own settings; repeat it for several",
        (pair, earlier?: Record<string, string>) => {
          const [name = '', ...value] = checkedBy(setting)(pair).split('=');
          return { ...earlier, [name]: value.join('=') };
        },
      ),
    create,
  );
  operation(
    verb('list', 'List graphs')
      .option('--space <name>', 'only this graph space')
      .option('--state <states>', 'only these states, with commas between')
      .option('--search <text>', 'only names that hold this'),
    list,
  );
  about(verb('status', "Show a graph's state on each replica"), (api, params) =>
    api.getGraph({ params }).then(shown),
  );
  about(waiting(verb('wait', 'Wait until replicas serve a graph')), (api, params, flags) => {
    const query = { wait: flags.wait, timeout: flags.timeout };
    return withProgress(api, flags, params, () => api.getGraph({ params, query })).then(shown);
  });
  about(
    verb('retry', 'Try failed bindings again now, or let a delete that waits go on'),
    async (api, params) => ({
      data: await api.retryGraph({ params }),
      lines: [
        `${graphPath(params)} is being tried again. \`graphwarden graph status\` shows how it goes.`,
      ],
    }),
  );
  about(
    waiting(verb('drop', 'Drop a graph with its data'), ['none', 'all']).option(
      '--yes',
      'do not ask, on a terminal',
    ),
    drop,
  );
  return graph;
}

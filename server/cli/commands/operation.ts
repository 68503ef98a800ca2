import { Command } from 'commander';
import type { Api } from '../../client/api.ts';
import { graphPath } from '../../contract/names.ts';
import { operationKind, operationState, resultOf, runnerOf } from '../../contract/operation.ts';
import { stateOf, stepInWords } from '../../contract/state/operation-words.ts';
import type { OperationView } from '../../contract/state/views.ts';
import { everyPage, operation } from '../operate/console.ts';
import type { ConsoleFlags, Outcome } from '../operate/console.ts';
import { follow, following, followTimeout } from '../operate/follow.ts';
import type { FollowFlags } from '../operate/follow.ts';
import { byIdStart, idArgument } from '../operate/id-start.ts';
import { countOption } from '../options.ts';
import { span, table } from '../terminal.ts';

interface Flags extends ConsoleFlags {
  graph?: string;
  kind?: string;
  state?: string;
  limit: number;
}

const HEAD = ['ID', 'GRAPH', 'KIND', 'STATE', 'FOR', 'ASKED BY', 'WHY'];

/** A command about one operation, which is named by the start of its id. */
function about(
  command: Command,
  run: (api: Api, found: OperationView, flags: FollowFlags) => Promise<Outcome> | Outcome,
): void {
  command.addArgument(idArgument('operation', 'its id, or its start as `list` shows it'));
  operation<FollowFlags>(command, async (api, flags, given) => {
    const params = { cluster: flags.cluster };
    const all = await everyPage((query) => api.listOperations({ params, query }));
    return run(api, byIdStart('operation', all, given), flags);
  });
}

function rowOf(operation: OperationView): string[] {
  const { id, kind, status, askedAt, since, actor, waitsFor } = operation;
  const until = status.state === 'ended' ? Date.parse(since) : Date.now();
  const going = operation.index && status.state === 'running' && !operation.error;
  const why = going
    ? stepInWords(operation)
    : (waitsFor ?? resultOf(operation)?.problem?.detail ?? '');
  return [
    id.slice(0, 8),
    graphPath(operation),
    operation.index ? `${operation.index.goal} ${operation.index.name}` : kind,
    stateOf(operation),
    span(until - Date.parse(askedAt)),
    actor,
    why,
  ];
}

function detailsOf(operation: OperationView): string[] {
  const { id, kind, call, attempt } = operation;
  const runner = runnerOf(operation);
  const facts = {
    Operation: `${id} (${kind})`,
    Graph: graphPath(operation),
    Asked: `${operation.askedAt}, by ${operation.actor}`,
    Index:
      operation.index &&
      `${operation.index.name}, to be ${operation.index.goal === 'build' ? 'built' : 'dropped'}`,
    Step: operation.index && !resultOf(operation) && stepInWords(operation),
    Through: call && `the gateway ${call.gateway}`,
    State: `${stateOf(operation)}, since ${operation.since}`,
    Attempt: runner && `${attempt}, on ${runner.replica}`,
    Waits: operation.waitsFor,
    Problem: resultOf(operation)?.problem?.detail ?? operation.error,
  };
  return table(Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

export function operationCommand(): Command {
  const command = new Command('operation').description(
    'List, follow and cancel creates, schema changes, index builds and drops',
  );
  operation<Flags>(
    command
      .command('list')
      .description('List the open operations, and then the newest')
      .option('--graph <name>', 'only those of graphs with this name')
      .option(
        '--kind <kinds>',
        `only these, with commas between: ${operationKind.options.join(', ')}`,
      )
      .option(
        '--state <states>',
        `only these, with commas between: ${operationState.options.join(', ')}`,
      )
      .addOption(countOption('--limit <count>', 'the most operations', 50, 1_000_000)),
    async (api, { cluster, graph: name, kind, state, limit }) => {
      const data = await everyPage(
        (page) =>
          api.listOperations({ params: { cluster }, query: { ...page, name, kind, state } }),
        limit,
      );
      return { data, lines: table([HEAD, ...data.map(rowOf)]) };
    },
  );
  about(command.command('show').description('Show one operation'), (_, data) => ({
    data,
    lines: detailsOf(data),
  }));
  about(
    command
      .command('wait')
      .description('Follow an operation to its end')
      .addOption(followTimeout()),
    (api, found, flags) => follow(api, [found], { ...flags, wait: true }),
  );
  about(
    following(
      command
        .command('cancel')
        .description('Cancel an index build, or a schema change that has not begun'),
    ),
    async (api, { cluster, id }, flags) =>
      follow(api, [await api.cancelOperation({ params: { cluster, id } })], flags, 'cancelled'),
  );
  return command;
}

import { Argument, Command } from 'commander';
import { z } from 'zod';
import { graphPath } from '../../contract/names.ts';
import { operationKind, operationState, resultOf, runnerOf } from '../../contract/operation.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import type { OperationView } from '../../contract/state/views.ts';
import { everyPage, operation } from '../operate/console.ts';
import type { ConsoleFlags } from '../operate/console.ts';
import { checkedBy, countOption } from '../options.ts';
import { span, table } from '../terminal.ts';

interface Flags extends ConsoleFlags {
  graph?: string;
  kind?: string;
  state?: string;
  limit: number;
}

const HEAD = ['ID', 'GRAPH', 'KIND', 'STATE', 'FOR', 'ASKED BY', 'WHY'];

const idStart = z
  .string()
  .regex(
    /^[\da-f][\da-f-]{3,35}$/i,
    "must be an operation's id, or at least its first 4 characters",
  );

const stateOf = ({ status }: OperationView): string =>
  status.state === 'ended' ? status.outcome : status.state;

function rowOf(operation: OperationView): string[] {
  const { id, kind, status, askedAt, since, actor, waitsFor } = operation;
  const until = status.state === 'ended' ? Date.parse(since) : Date.now();
  const why = waitsFor ?? resultOf(operation)?.problem?.detail ?? '';
  return [
    id.slice(0, 8),
    graphPath(operation),
    kind,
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
    'List creates, schema changes and drops, with what they wait for and how they ended',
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
  operation<Flags>(
    command
      .command('show')
      .description('Show one operation')
      .addArgument(
        new Argument('<id>', 'its id, or its start as `list` shows it').argParser(
          checkedBy(idStart),
        ),
      ),
    async (api, { cluster }, given) => {
      const all = await everyPage((query) => api.listOperations({ params: { cluster }, query }));
      const [data, another] = all.filter(({ id }) => id.startsWith(given.toLowerCase()));
      if (!data) throw new ProblemError('not-found', `No operation's id begins with ${given}.`);
      if (another)
        throw new ProblemError(
          'bad-input',
          `${given} begins several operations' ids. Give more of one.`,
        );
      return { data, lines: detailsOf(data) };
    },
  );
  return command;
}

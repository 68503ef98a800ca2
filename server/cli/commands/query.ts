import { Argument, Command, Option } from 'commander';
import type { Api } from '../../client/api.ts';
import { formatDuration } from '../../contract/duration.ts';
import { limits } from '../../contract/limits.ts';
import { graphName, spaceName } from '../../contract/names.ts';
import { digestId } from '../../contract/queries/guards.ts';
import { requestId } from '../../contract/queries/requests.ts';
import { DIGEST_ORDERS } from '../../contract/routes/queries.ts';
import { UsageError } from '../../runtime/errors.ts';
import { pause } from '../../runtime/pause.ts';
import { everyPage, operation } from '../operate/console.ts';
import type { ConsoleFlags, Outcome } from '../operate/console.ts';
import { digestLines, guardLines, openLines, slowLines } from '../operate/query-lines.ts';
import { checkedBy, countOption, durationOption, wholeNumber } from '../options.ts';
import { LiveLines } from '../terminal.ts';

interface Flags extends ConsoleFlags {
  graph?: string;
  space?: string;
  last: number;
  sort: (typeof DIGEST_ORDERS)[number];
  limit: number;
  deadline?: number | '';
}

const REDRAW_MS = 1000;

function ofGraph(command: Command): Command {
  return command
    .addOption(
      new Option('--graph <name>', 'one graph, and not the whole cluster').argParser(
        checkedBy(graphName),
      ),
    )
    .addOption(
      new Option('--space <name>', "that graph's space, if not DEFAULT").argParser(
        checkedBy(spaceName),
      ),
    );
}

function ofDigests(command: Command, last: string, limit: number): Command {
  return ofGraph(command)
    .addOption(durationOption('--last <duration>', 'how far back to look', last, '1m', '1d'))
    .addOption(
      new Option('--sort <figure>', 'the greatest first').choices(DIGEST_ORDERS).default('totalMs'),
    )
    .addOption(countOption('--limit <count>', 'the most digests', limit, 200));
}

function subjectOf({ cluster, space, graph }: Flags): {
  params: { cluster: string };
  query: { space?: string; name?: string };
} {
  if (space && !graph) throw new UsageError('--space needs --graph.');
  return { params: { cluster }, query: { space, name: graph } };
}

function readDigests(api: Api, flags: Flags): ReturnType<Api['listDigests']> {
  const { params, query } = subjectOf(flags);
  return api.listDigests({
    params,
    query: { ...query, last: formatDuration(flags.last), sort: flags.sort, limit: flags.limit },
  });
}

async function readTop(api: Api, flags: Flags): Promise<Outcome> {
  const [open, digests] = await Promise.all([
    api.listOpenRequests(subjectOf(flags)),
    readDigests(api, flags),
  ]);
  const shown = open.items.slice(0, flags.limit);
  const running = openLines({
    ...open,
    items: shown,
    unlisted: open.unlisted + open.items.length - shown.length,
  });
  return {
    data: { open, digests },
    lines: [
      'Open now',
      ...running,
      '',
      `The last ${formatDuration(flags.last)}`,
      ...digestLines(digests.items),
    ],
  };
}

export function topCommand(): Command {
  const command = new Command('top').description(
    'Show the open requests and the costliest digests; on a terminal, until Ctrl-C',
  );
  return operation<Flags>(ofDigests(command, '5m', 10), async (api, flags) => {
    if (flags.json || !process.stdout.isTTY) return readTop(api, flags);
    for (const screen = new LiveLines(); ; await pause(REDRAW_MS))
      screen.draw((await readTop(api, flags)).lines.slice(0, (process.stdout.rows || 24) - 1));
  });
}

export function queryCommand(): Command {
  const query = new Command('query').description(
    'See, stop and block the requests that go through the gateways',
  );
  operation<Flags>(
    ofGraph(query.command('list').description('List the open requests, oldest first')),
    async (api, flags) => {
      const data = await api.listOpenRequests(subjectOf(flags));
      return { data, lines: openLines(data) };
    },
  );
  operation(
    query
      .command('stop')
      .description('Stop an open request')
      .addArgument(new Argument('<id>', 'as `list` shows it').argParser(checkedBy(requestId))),
    async (api, { cluster }, id) => {
      const data = await api.stopRequest({ params: { cluster, id } });
      return { data, lines: [data.message] };
    },
  );
  operation<Flags>(
    ofDigests(
      query.command('digests').description('List requests grouped by shape, graph and caller'),
      '15m',
      50,
    ),
    async (api, flags) => {
      const data = await readDigests(api, flags);
      return { data, lines: digestLines(data.items) };
    },
  );
  operation<Flags>(
    ofGraph(
      query.command('slow').description('List the requests that took a second or more'),
    ).addOption(countOption('--limit <count>', 'the most requests', 50, limits.slowRequests)),
    async (api, flags) => {
      const { params, query } = subjectOf(flags);
      const data = await everyPage(
        (page) => api.listSlowRequests({ params, query: { ...query, ...page } }),
        flags.limit,
      );
      return { data, lines: slowLines(data) };
    },
  );
  for (const [verb, route, words] of [
    ['block', 'blockDigest', 'Refuse the requests that have a digest'],
    ['unblock', 'unblockDigest', 'Take them again'],
  ] as const) {
    const command = query
      .command(verb)
      .description(words)
      .addArgument(new Argument('<digest>').argParser(checkedBy(digestId)));
    operation<Flags>(ofGraph(command), async (api, flags, digest) => {
      const { params, query } = subjectOf(flags);
      const data = await api[route]({ params: { ...params, digest }, query });
      return { data, lines: guardLines(data, !!flags.graph) };
    });
  }
  return query;
}

/** Commander takes a null for no value at all, so `unset` is empty text until it is sent. */
function orUnset(option: Option): Option {
  const { parseArg } = option;
  return option
    .default(undefined)
    .argParser((value) => (value === 'unset' ? '' : parseArg?.(value, undefined)));
}

export function guardCommand(): Command {
  const command = ofGraph(
    new Command('guard').description(
      "Show or change a graph's guards, or the cluster's for each graph",
    ),
  )
    .addOption(
      orUnset(
        durationOption(
          '--deadline <duration>',
          'for each request, or unset',
          '1s',
          '100ms',
          formatDuration(limits.deadlineMs),
        ),
      ),
    )
    .addOption(
      orUnset(
        new Option(
          '--concurrency <count>',
          "the most of a graph's requests that run at once, or unset",
        ).argParser(checkedBy(wholeNumber(1, 100_000))),
      ),
    )
    .addOption(
      new Option(
        '--spare-thread <state>',
        'keep a thread of each server from slow requests',
      ).choices(['on', 'off', 'unset']),
    );
  return operation<Flags & { concurrency?: number | ''; spareThread?: string }>(
    command,
    async (api, flags) => {
      const { deadline, concurrency, spareThread } = flags;
      const body = {
        deadlineMs: deadline === '' ? null : deadline,
        concurrency: concurrency === '' ? null : concurrency,
        spareThread:
          spareThread === undefined
            ? undefined
            : spareThread === 'unset'
              ? null
              : spareThread === 'on',
      };
      const changes = Object.values(body).some((value) => value !== undefined);
      const data = await (changes
        ? api.setGuards({ ...subjectOf(flags), body })
        : api.getGuards(subjectOf(flags)));
      return { data, lines: guardLines(data, !!flags.graph) };
    },
  );
}

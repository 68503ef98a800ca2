import { Argument, Command } from 'commander';
import type { Api } from '../../client/api.ts';
import { parseDuration } from '../../contract/duration.ts';
import { indexParams } from '../../contract/indexes/status.ts';
import type { IndexView } from '../../contract/indexes/status.ts';
import { DEFAULT_SPACE, graphPath } from '../../contract/names.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import { indexMode } from '../../contract/schema/spec.ts';
import { UsageError } from '../../runtime/errors.ts';
import { pause } from '../../runtime/pause.ts';
import { everyPage, operation } from '../operate/console.ts';
import type { ConsoleFlags, Outcome } from '../operate/console.ts';
import { follow, following } from '../operate/follow.ts';
import type { FollowFlags } from '../operate/follow.ts';
import { indexNotes, indexTable, titleOf } from '../operate/index-lines.ts';
import { verifyOutcome } from '../operate/index-verify.ts';
import { timeoutOption } from '../options.ts';

interface Flags extends FollowFlags {
  space?: string;
  state?: string;
  element?: string[];
}

const DEAD_LETTERS_SHOWN = 10;
const PROTECT_MS = 60_000;

/** The named index, or else every index of the graph. */
async function chosen(
  api: Api,
  { cluster, space = DEFAULT_SPACE }: ConsoleFlags & { space?: string },
  [name = '', index]: string[],
): Promise<IndexView[]> {
  if (index !== undefined) return [await api.getIndex({ params: { cluster, space, name, index } })];
  const indexes = await everyPage((page) =>
    api.listIndexes({ params: { cluster }, query: { ...page, space, name } }),
  );
  if (indexes.length) return indexes;
  await api.getGraph({ params: { cluster, space, name } });
  throw new ProblemError('not-found', `${graphPath({ space, name })} has no search index.`);
}

/** A command about a graph's indexes. Its own arguments come before theirs. */
function about(
  command: Command,
  run: (api: Api, indexes: IndexView[], flags: Flags, first: string) => Promise<Outcome>,
): void {
  const own = command.registeredArguments.length;
  command
    .argument('<graph>', 'the graph')
    .argument('[index]', 'one of its search indexes; the default is all of them')
    .option('--space <name>', 'its graph space', DEFAULT_SPACE);
  operation<Flags>(command, async (api, flags, first) =>
    run(api, await chosen(api, flags, command.args.slice(own)), flags, first),
  );
}

async function status(api: Api, flags: Flags, names: string[]): Promise<Outcome> {
  const { cluster, space, state } = flags;
  if (!names.length) {
    const indexes = await everyPage((page) =>
      api.listIndexes({
        params: { cluster },
        query: { ...page, space, state: state?.toLowerCase() },
      }),
    );
    return { data: indexes, lines: indexTable(indexes) };
  }
  if (state !== undefined)
    throw new UsageError('--state chooses among all graphs, so takes no graph.');
  const indexes = await chosen(api, flags, names);
  const query = { limit: DEAD_LETTERS_SHOWN };
  const notes = await Promise.all(
    indexes.map(async (index) =>
      indexNotes(
        index,
        index.deadLetters
          ? await api.listDeadLetters({ params: indexParams(index), query })
          : undefined,
      ),
    ),
  );
  return { data: indexes, lines: [...indexTable(indexes), ...notes.flat()] };
}

async function changed(
  calls: Promise<IndexView>[],
  words: (index: IndexView) => string,
): Promise<Outcome> {
  const indexes = await Promise.all(calls);
  return { data: indexes, lines: indexes.map((index) => `${titleOf(index)} ${words(index)}`) };
}

async function retry(api: Api, indexes: IndexView[], { element }: Flags): Promise<Outcome> {
  const results = await Promise.all(
    indexes.map(async (index) => ({
      index,
      ...(await api.retryIndex({ params: indexParams(index), body: { elements: element } })),
    })),
  );
  return {
    data: results.map(({ index, retried }) => ({ graph: index.graph, name: index.name, retried })),
    lines: results.map(
      ({ index, retried }) =>
        `${titleOf(index)}: ${retried} dead letter${retried === 1 ? '' : 's'} queued again.`,
    ),
  };
}

async function untilProtected(api: Api, index: IndexView): Promise<IndexView> {
  for (const deadline = performance.now() + PROTECT_MS; ; await pause(500)) {
    const now = await api.getIndex({ params: indexParams(index) });
    if (!now.unprotected) return now;
    if (performance.now() > deadline)
      throw new ProblemError(
        'timeout',
        `${titleOf(index)} is not protected yet. ${now.unprotected.message} The indexers go on trying.`,
      );
  }
}

export function indexCommand(): Command {
  const index = new Command('index').description(
    'Inspect, verify and control search indexes, and rebuild or drop any index',
  );
  const verb = (name: string, description: string): Command =>
    index.command(name).description(description);

  const show = verb('status', "Show each index's backlog, and for one graph its errors too")
    .argument('[graph]', 'the graph; the default is all of them')
    .argument('[index]', 'one of its search indexes')
    .option('--space <name>', 'only this graph space')
    .option('--state <states>', 'without a graph: only these states, with commas between');
  operation<Flags>(show, (api, flags) => status(api, flags, show.args));

  for (const [name, route, description] of [
    ['verify', 'verifyIndex', 'Compare indexes with their graph, and exit with 1 if they differ'],
    ['repair', 'repairIndex', 'Compare indexes with their graph, and queue what differs'],
  ] as const) {
    about(
      verb(name, description)
        .option('--no-wait', 'only begin it')
        .addOption(timeoutOption('how long to wait', '1h', parseDuration('7d'))),
      async (api, indexes, flags) => {
        // One that is refused keeps no other from being checked.
        const begun = indexes.map(async (one) =>
          one.refusal ? one : api[route]({ params: indexParams(one) }),
        );
        return verifyOutcome(api, await Promise.all(begun), flags);
      },
    );
  }
  about(
    verb(
      'protect',
      "Turn the engine's log on, so that each write that an index loses is mended at once",
    ),
    async (api, indexes) => {
      await Promise.all(indexes.map((one) => api.protectIndex({ params: indexParams(one) })));
      return changed(
        indexes.map((one) => untilProtected(api, one)),
        () => 'is protected.',
      );
    },
  );
  about(verb('pause', 'Stop writing documents; writes are still queued'), (api, indexes) =>
    changed(
      indexes.map((one) => api.pauseIndex({ params: indexParams(one) })),
      ({ mode, backend }) =>
        mode === 'direct' && backend !== 'engine'
          ? 'is paused. It is direct, so writes now answer that they are not yet searchable.'
          : 'is paused.',
    ),
  );
  about(verb('resume', 'Write documents again'), (api, indexes) =>
    changed(
      indexes.map((one) => api.resumeIndex({ params: indexParams(one) })),
      ({ backlog }) => `is resumed, with a backlog of ${backlog}.`,
    ),
  );
  about(
    verb('retry', 'Queue dead letters again').option(
      '--element <id>',
      'only this one, as `status` shows it; repeat it for several',
      (id, earlier: string[] = []) => [...earlier, id],
    ),
    retry,
  );
  about(
    verb('mode', 'Choose whether writes wait for the index').addArgument(
      new Argument('<mode>', 'direct waits; deferred returns at the commit').choices(
        indexMode.options,
      ),
    ),
    (api, indexes, _, mode) => {
      const body = { mode: indexMode.parse(mode) };
      return changed(
        indexes.map((one) => api.setIndexMode({ params: indexParams(one), body })),
        () => `is ${mode}.`,
      );
    },
  );
  for (const [name, goal, description] of [
    ['rebuild', 'build', 'Fill an index again from its graph, or finish one that is stuck'],
    ['drop', 'drop', 'Drop an index with its entries'],
  ] as const) {
    const command = following(verb(name, description))
      .argument('<graph>', 'the graph')
      .argument('<index>', 'any of its indexes')
      .option('--space <name>', 'its graph space', DEFAULT_SPACE);
    operation<FollowFlags & { space: string }>(command, async (api, flags, graph) => {
      const params = { cluster: flags.cluster, space: flags.space, name: graph };
      return follow(
        api,
        [await api.changeIndex({ params, body: { index: command.args[1] ?? '', goal } })],
        flags,
      );
    });
  }
  return index;
}

import type { Command, Option } from 'commander';
import type { Api } from '../../client/api.ts';
import { isProblem, ProblemError } from '../../contract/api/problem.ts';
import { parseDuration } from '../../contract/duration.ts';
import { limits } from '../../contract/limits.ts';
import { graphPath } from '../../contract/names.ts';
import { resultOf } from '../../contract/operation.ts';
import type { Result } from '../../contract/operation.ts';
import { stateOf, stepInWords, withBuildsOf } from '../../contract/state/operation-words.ts';
import type { OperationView } from '../../contract/state/views.ts';
import { pause } from '../../runtime/pause.ts';
import { EXIT } from '../exit-codes.ts';
import { timeoutOption } from '../options.ts';
import { LiveLines, printable } from '../terminal.ts';
import type { ConsoleFlags, Outcome } from './console.ts';

export interface FollowFlags extends ConsoleFlags {
  wait: boolean;
  timeout: string;
}

const POLL_MS = 300;
/** A log gets a line this often for a step that goes on. */
const LOG_MS = 10_000;
const LINES_DRAWN = 15;

export function followTimeout(): Option {
  return timeoutOption('how long to wait; the work goes on after it', '1d', parseDuration('30d'));
}

export function following(command: Command): Command {
  return command.option('--no-wait', 'only begin it').addOption(followTimeout());
}

const hasEnded = ({ status }: OperationView): boolean => status.state === 'ended';

function lineOf(operation: OperationView): string {
  const { id, kind, index, error, status } = operation;
  const what = index
    ? `${index.goal} of ${index.name}`
    : kind === 'schema'
      ? 'schema change'
      : kind;
  const how =
    index && !hasEnded(operation) && status.state !== 'queued'
      ? stepInWords(operation)
      : stateOf(operation);
  const why =
    resultOf(operation)?.problem?.detail ??
    error ??
    (status.state === 'queued' ? operation.waitsFor : null);
  return printable(
    `${id.slice(0, 8)} ${graphPath(operation)}, ${what}: ${how}${why ? ` (${why})` : ''}`,
  );
}

/** Shows the open operations on standard error: redrawn on a terminal, and otherwise as a log of their steps. */
function display(): (open: OperationView[]) => void {
  const live = new LiveLines();
  const logged = new Map<string, { step: string; at: number }>();
  return (open) => {
    if (process.stderr.isTTY) return live.draw(open.slice(0, LINES_DRAWN).map(lineOf));
    for (const operation of open.filter(
      ({ index, status }) => index && status.state === 'running',
    )) {
      const step = `${operation.index?.step} ${operation.error}`;
      const at = performance.now();
      const last = logged.get(operation.id);
      if (last?.step === step && at - last.at < LOG_MS) continue;
      logged.set(operation.id, { step, at });
      process.stderr.write(`${lineOf(operation)}\n`);
    }
  };
}

/** Follows operations, and the builds that they begin, to their end. It outlasts the loss of a coordinator. */
export async function follow(
  api: Api,
  begun: OperationView[],
  { cluster, wait, timeout, json }: FollowFlags,
  wanted: Result['outcome'] = 'done',
): Promise<Outcome> {
  const known = new Map(begun.map((operation) => [operation.id, operation]));
  const open = (): OperationView[] =>
    [...known.values()].filter((operation) => !hasEnded(operation));
  async function look(): Promise<void> {
    const { items } = await api.listOperations({
      params: { cluster },
      query: { limit: limits.pageSize },
    });
    const listed = new Map(items.map((operation) => [operation.id, operation]));
    for (const id of withBuildsOf(known.keys(), items)) {
      const was = known.get(id);
      if (!was || !hasEnded(was))
        known.set(id, listed.get(id) ?? (await api.getOperation({ params: { cluster, id } })));
    }
  }

  const show = json ? (): void => undefined : display();
  for (const deadline = performance.now() + parseDuration(timeout); wait && open().length;) {
    if (performance.now() > deadline) {
      show([]);
      throw new ProblemError(
        'timeout',
        `After ${timeout} this goes on: ${open().slice(0, 3).map(lineOf).join('; ')}`,
      );
    }
    await pause(POLL_MS);
    await look().catch((error: unknown) => {
      if (!isProblem(error, 'unavailable', 'rate-limited')) throw error;
    });
    show(open());
  }
  const all = [...known.values()];
  const failed = all.some((operation) => hasEnded(operation) && stateOf(operation) !== wanted);
  return { data: all, lines: all.map(lineOf), exitCode: failed ? EXIT.failed : undefined };
}

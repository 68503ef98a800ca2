import type { Api } from '../../client/api.ts';
import { parseDuration } from '../../contract/duration.ts';
import {
  UNPROVEN_ORPHANS,
  driftOf,
  hasUnprovenOrphans,
  indexParams,
} from '../../contract/indexes/status.ts';
import type { IndexView } from '../../contract/indexes/status.ts';
import { ProblemError } from '../../contract/api/problem.ts';
import { backoffMs } from '../../runtime/backoff.ts';
import { pause } from '../../runtime/pause.ts';
import { EXIT } from '../exit-codes.ts';
import { LiveLines, printable } from '../terminal.ts';
import type { Outcome } from './console.ts';
import type { FollowFlags } from './follow.ts';
import { exampleLines, titleOf, verifyWords } from './index-lines.ts';

const LOOK_AGAIN = { firstMs: 100, maxMs: 1000 };

function lineOf(index: IndexView): string {
  const words = index.refusal?.message ?? verifyWords(index);
  return `${titleOf(index)}: ${printable(words)}`;
}

async function untilVerified(
  api: Api,
  begun: IndexView[],
  flags: FollowFlags,
): Promise<IndexView[]> {
  const display = process.stderr.isTTY && !flags.json ? new LiveLines() : undefined;
  const deadline = performance.now() + parseDuration(flags.timeout);
  const isDone = ({ verify, refusal }: IndexView): boolean => !!refusal || verify?.state === 'done';
  async function lookAgain(index: IndexView): Promise<IndexView> {
    if (isDone(index)) return index;
    const now = await api.getIndex({ params: indexParams(index) });
    if (now.uid === index.uid && now.verify) return now;
    throw new ProblemError('conflict', `${titleOf(index)} was replaced meanwhile. Try again.`);
  }
  try {
    for (let indexes = begun, looks = 1; ; looks++) {
      const open = indexes.find((index) => !isDone(index));
      if (!open) return indexes;
      if (performance.now() > deadline) {
        const detail = `Not done after ${flags.timeout} (${lineOf(open)}). It goes on, and \`graphwarden index status\` shows it.`;
        throw new ProblemError('timeout', detail);
      }
      display?.draw(indexes.map(lineOf));
      await pause(backoffMs(LOOK_AGAIN, looks));
      indexes = await Promise.all(indexes.map(lookAgain));
    }
  } finally {
    display?.draw([]);
  }
}

/** Follows verifies that have begun to their end. Drift that is left unrepaired, or a refusal, fails the command. */
export async function verifyOutcome(
  api: Api,
  begun: IndexView[],
  flags: FollowFlags,
): Promise<Outcome> {
  const indexes = flags.wait ? await untilVerified(api, begun, flags) : begun;
  const drifted = flags.wait && indexes.some((index) => !index.refusal && driftOf(index));
  return {
    data: indexes,
    lines: [
      ...indexes.flatMap((index) => [lineOf(index), ...(index.refusal ? [] : exampleLines(index))]),
      ...(drifted ? ['`graphwarden index repair` queues the differences.'] : []),
      ...(drifted && indexes.some(hasUnprovenOrphans) ? [UNPROVEN_ORPHANS] : []),
    ],
    exitCode: drifted || indexes.some(({ refusal }) => refusal) ? EXIT.failed : EXIT.ok,
  };
}

import { graphPath } from '../../contract/names.ts';
import { keyOf } from './condition.ts';
import type { Condition, Evidence, Subject } from './condition.ts';

/** More conditions of one sort than this are one alert. */
const CROWD = 5;
/** Rules stop looking here, so that a sweep stays cheap when everything is wrong. */
const COUNT_LIMIT = 100;
const NAMED = 3;

/** Such as "7 graphs (a, b, c, …)". */
export function listOf(noun: string, names: readonly string[]): string {
  if (names.length > COUNT_LIMIT) return `over ${COUNT_LIMIT} ${noun}s`;
  const named = [...names.slice(0, NAMED), ...(names.length > NAMED ? ['…'] : [])];
  return `${names.length} ${noun}${names.length === 1 ? '' : 's'} (${named.join(', ')})`;
}

export function graphsOf(conditions: readonly Condition[]): string {
  return listOf(
    'graph',
    conditions.flatMap(({ graph }) => (graph ? [graphPath(graph)] : [])),
  );
}

/** The conditions that `describe` finds among `items`, up to one more than can be counted, in order. */
export function collect<T>(
  items: Iterable<T>,
  describe: (item: T) => Condition | undefined,
): Condition[] {
  const found: Condition[] = [];
  for (const item of items) {
    const condition = describe(item);
    if (condition && found.push(condition) > COUNT_LIMIT) break;
  }
  return found.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

/**
 * Puts one condition about `subject` in the place of many. It lasts until the last of them has ended.
 * Those that have their own alert keep it, as they have not been cured.
 */
export function gather(
  conditions: Condition[],
  { isOpen }: Evidence,
  subject: Subject,
  words: () => Pick<Condition, 'summary'> & Partial<Condition>,
): Condition[] {
  const [first] = conditions;
  if (!first || (conditions.length <= CROWD && !isOpen(subject))) return conditions;
  const since = conditions.reduce(
    (oldest, { since }) => (since < oldest ? since : oldest),
    first.since,
  );
  const { detail, advice } = first;
  const sampled = conditions.length > COUNT_LIMIT;
  return [
    { ...subject, detail, advice, since, sampled, size: conditions.length, ...words() },
    ...conditions.filter(isOpen),
  ];
}

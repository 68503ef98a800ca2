import { Argument } from 'commander';
import { z } from 'zod';
import { ProblemError } from '../../contract/api/problem.ts';
import { checkedBy } from '../options.ts';

/** Lists show only the start of these ids, so commands take that too. */
type Noun = 'alert' | 'operation';

export function idArgument(noun: Noun, description: string): Argument {
  const rule = `must be an ${noun}'s id, or at least its first 4 characters`;
  const idStart = z.string().regex(/^[\da-f][\da-f-]{3,35}$/i, rule);
  return new Argument('<id>', description).argParser(checkedBy(idStart));
}

/** The one item whose id begins with `given`. */
export function byIdStart<T extends { id: string }>(noun: Noun, items: T[], given: string): T {
  const [found, another] = items.filter(({ id }) => id.startsWith(given.toLowerCase()));
  if (!found) throw new ProblemError('not-found', `No ${noun}'s id begins with ${given}.`);
  if (another)
    throw new ProblemError('bad-input', `${given} begins several ${noun}s' ids. Give more of one.`);
  return found;
}

import type { z } from 'zod';
import type { Mistake } from './conform.ts';
import type { Path } from './tree.ts';

const TYPES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list, as in [a, b]',
  object: 'a map of keys and values',
  record: 'a map of names and values',
};

/** Zod's words for the rules that a schema gives none for. They never repeat the value, which may be a secret. */
export function plainWords(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'is missing';
  switch (issue.code) {
    case 'invalid_type':
      return `${issue.input === null ? 'is empty, and ' : ''}must be ${TYPES[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'too_small':
      return issue.origin === 'number' ? `must be at least ${issue.minimum}` : 'must not be empty';
    case 'too_big':
      return `must be at most ${issue.maximum}${issue.origin === 'number' ? '' : ' long'}`;
    default:
      return undefined;
  }
}

const otherShape = (issue: z.core.$ZodIssue): boolean =>
  !issue.path.length && (issue.code === 'invalid_type' || issue.code === 'invalid_value');

export function mistakesOf(issues: z.core.$ZodIssue[], under: Path = []): Mistake[] {
  return issues.flatMap((issue) => {
    const path = [...under, ...(issue.path as Path)];
    if (issue.code === 'unrecognized_keys')
      return issue.keys.map((key) => ({ path: [...path, key], rule: issue.message }));
    if (issue.code === 'invalid_key') return mistakesOf(issue.issues, path);
    if (issue.code === 'invalid_union') {
      const [meant, ...others] = issue.errors.filter((branch) => !branch.some(otherShape));
      if (meant && !others.length) return mistakesOf(meant, path);
    }
    return [{ path, rule: issue.message }];
  });
}

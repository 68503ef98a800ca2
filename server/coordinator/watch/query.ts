import { badInput, fieldErrors } from '../../contract/api/problem.ts';
import { watchQuery } from '../../contract/api/watch.ts';
import type { WatchQuery } from '../../contract/api/watch.ts';

/** What a request for the watch asks for. No part of it is passed over: it is understood, or refused. */
export function readWatchQuery(target: string): WatchQuery {
  const given = new Map<string, string>();
  for (const [field, value] of new URLSearchParams(/\?.*/s.exec(target)?.[0])) {
    if (given.has(field)) throw badInput([{ field, rule: 'must be given once' }]);
    if (!Object.hasOwn(watchQuery.shape, field))
      throw badInput([{ field, rule: 'is not a known field' }]);
    given.set(field, value);
  }
  const { data, error } = watchQuery.safeParse(Object.fromEntries(given));
  if (error) throw badInput(fieldErrors(error, 'query'));
  return data;
}

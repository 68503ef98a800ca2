import type { Repeat, Route } from './route.ts';
import { routes } from '../routes.ts';
import type { RouteName } from '../routes.ts';

/** Whether a call whose outcome is unknown may be made again. Undefined when it may not. */
export function repeatOf(
  name: RouteName,
  headers: Record<string, unknown> = {},
): Repeat | undefined {
  // Without a generation, a second schema change could undo one that came in between.
  if (name === 'changeSchema')
    return /\d/.test(String(headers['if-match'])) ? 'guarded' : undefined;
  const route: Route = routes[name];
  return route.method === 'GET' ? 'always' : route.repeat;
}

/** Whether a route takes a `timeout`, for which it may wait. */
export function waits({ query }: Route): boolean {
  return query !== undefined && 'timeout' in query.shape;
}

import { useSearchParams } from 'next/navigation';
import type { GraphName } from '../../server/contract/names.ts';

type Params = Record<string, string | undefined>;

function withParams(path: string, params: Params, base = ''): string {
  const search = new URLSearchParams(base);
  for (const [name, value] of Object.entries(params)) {
    if (value) search.set(name, value);
    else search.delete(name);
  }
  return search.size ? `${path}?${search.toString()}` : path;
}

/** The pages' addresses. Delivered alerts link to them, so they must not change. */
export const addressOf = {
  page: (path: string, cluster: string, filters: Params = {}): string =>
    withParams(path, { cluster, ...filters }),
  graph: (cluster: string, { space, name }: GraphName): string =>
    withParams('/graph/', { cluster, space, name }),
  schema: (cluster: string, { space, name }: GraphName): string =>
    withParams('/schema/', { cluster, space, name }),
  console: (cluster: string, { space, name }: GraphName): string =>
    withParams('/console/', { cluster, space, name }),
  index: (cluster: string, { space, name }: GraphName, index: string): string =>
    withParams('/search-index/', { cluster, space, name, index }),
  replica: (cluster: string, id: string): string => withParams('/replica/', { cluster, id }),
  alert: (cluster: string, id: string): string => withParams('/alerts/', { cluster, id }),
};

export function useParam(name: string): string | undefined {
  return useSearchParams().get(name) || undefined;
}

/** A parameter that is one of `choices`. Any other value counts as none. */
export function useChoice<T extends string>(name: string, choices: readonly T[]): T | undefined {
  const value = useParam(name);
  return choices.find((choice) => choice === value);
}

/** A parameter that names some of `choices`, with commas between. */
export function useChoices<T extends string>(name: string, choices: readonly T[]): T[] {
  const values = useParam(name)?.split(',');
  return choices.filter((choice) => values?.includes(choice));
}

/** The parameter that holds the way to a list's page. */
export const PAGE = 'page';

/** Keeps filters in the address, without a history entry for each keystroke. A new filter begins at the first page. */
export function setParams(params: Params): void {
  history.replaceState(
    null,
    '',
    withParams(location.pathname, { [PAGE]: undefined, ...params }, location.search),
  );
}

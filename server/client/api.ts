import { parseDuration } from '../contract/duration.ts';
import { problem, ProblemError } from '../contract/api/problem.ts';
import { repeatOf, waits } from '../contract/api/repeats.ts';
import { ACTOR_HEADER, API_ROOT } from '../contract/api/route.ts';
import type { Route } from '../contract/api/route.ts';
import { routes } from '../contract/routes.ts';
import type { RouteInput, RouteName, RouteOutput } from '../contract/routes.ts';
import { addressOf } from './address.ts';
import { Failover } from './failover.ts';

export interface ApiOptions {
  /** The coordinators. A call goes to the next when it was not run, or is safe to repeat. */
  urls: readonly string[];
  /** Who is calling, for the history. */
  actor: string;
  /** Sent as a bearer token. A browser has its cookie instead. */
  token?: string | undefined;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** The default is the wait that the call asks for, and ten seconds more. */
  deadlineMs?: number;
}

/**
 * One function for each route. Every failure is a `ProblemError`, except the caller's own abort; a
 * coordinator that gives no answer is `unavailable`.
 */
export type Api = {
  [N in RouteName]: (input: RouteInput<N> & CallOptions) => Promise<RouteOutput<N>>;
};

type Values = Record<string, string | number | undefined>;
type AnyInput = CallOptions & { params?: Values; query?: Values; headers?: Values; body?: unknown };

const SLACK_MS = 10_000;

function given(values: Values = {}): [string, string][] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)]],
  );
}

/** The path and query of a call. */
export function routeUrl(name: RouteName, input: { params?: Values; query?: Values }): string {
  const path = routes[name].path.replace(/:(\w+)/g, (_, param: string) =>
    encodeURIComponent(input.params?.[param] ?? ''),
  );
  const query = new URLSearchParams(given(input.query)).toString();
  return API_ROOT + path + (query && `?${query}`);
}

function readAnswer(status: number, text: string, url: string): unknown {
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    throw new ProblemError(
      'unavailable',
      `${url} answered ${status}, and not as a coordinator does.`,
    );
  }
  if (status < 300) return body;
  const { data } = problem.safeParse(body);
  throw new ProblemError(
    data?.code ?? 'unavailable',
    data?.detail ?? `${url} answered ${status}.`,
    data,
  );
}

export function createApi({ urls, actor, token }: ApiOptions): Api {
  const failover = new Failover(urls);

  async function call(name: RouteName, input: AnyInput): Promise<unknown> {
    const route: Route = routes[name];
    // A timeout of 0, or one that the coordinator will refuse, is sent as it is on every try.
    const waitMs = (waits(route) && parseDuration(String(input.query?.timeout ?? '30s'))) || 0;
    const headers = new Headers([
      ...given(input.headers),
      [ACTOR_HEADER, encodeURIComponent(actor)],
    ]);
    if (token !== undefined) headers.set('authorization', `Bearer ${token}`);
    const body = input.body === undefined ? undefined : JSON.stringify(input.body);
    if (body) headers.set('content-type', 'application/json');

    return failover.run({
      repeat: repeatOf(name, input.headers),
      deadlineMs: input.deadlineMs ?? SLACK_MS + waitMs,
      waitMs: waitMs || Infinity,
      signal: input.signal,
      async send(url, spentMs, signal) {
        const timeout = `${Math.max(1, Math.ceil(waitMs - spentMs))}ms`;
        const query = waitMs && spentMs ? { ...input.query, timeout } : input.query;
        const path = routeUrl(name, { ...input, query });
        const response = await fetch(addressOf(url, path), {
          method: route.method,
          headers,
          body,
          signal,
        });
        return readAnswer(response.status, await response.text(), url);
      },
    });
  }

  const names = Object.keys(routes) as RouteName[];
  return Object.fromEntries(
    names.map((name) => [name, (input: AnyInput) => call(name, input)]),
  ) as unknown as Api;
}

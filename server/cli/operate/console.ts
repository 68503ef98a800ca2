import { hostname, userInfo } from 'node:os';
import type { Command } from 'commander';
import { createApi } from '../../client/api.ts';
import type { Api } from '../../client/api.ts';
import { limits } from '../../contract/limits.ts';
import { isProblem } from '../../contract/api/problem.ts';
import type { Page } from '../../contract/api/route.ts';
import { clusterOption, coordinatorOption } from '../options.ts';
import { print } from '../terminal.ts';
import { readToken, tokenFileOption } from '../token-flags.ts';
import type { TokenFlags } from '../token-flags.ts';

export interface SiteConsoleFlags extends TokenFlags {
  coordinator: string[];
  json?: true;
}

export interface ConsoleFlags extends SiteConsoleFlags {
  cluster: string;
}

/** What a command gives: data for `--json`, and lines for a person. */
export interface Outcome {
  data: unknown;
  lines: string[];
  /** For a command that ran and found something wrong. */
  exitCode?: number;
}

export function operator(): string {
  try {
    return `${userInfo().username}@${hostname()} (CLI)`;
  } catch {
    // A container's user may have no name.
    return `${hostname()} (CLI)`;
  }
}

/**
 * Finishes a command that calls the API. With `--json` its answer, or its problem, is all that it prints to
 * stdout. It takes no `--cluster`.
 */
export function siteOperation<Flags extends SiteConsoleFlags>(
  command: Command,
  run: (api: Api, flags: Flags, subject: string) => Promise<Outcome>,
): Command {
  return command
    .addOption(coordinatorOption())
    .addOption(tokenFileOption())
    .option('--json', 'print the answer as JSON')
    .action(async () => {
      const flags = command.opts<Flags>();
      try {
        const api = createApi({
          urls: flags.coordinator,
          actor: operator(),
          token: readToken(flags),
        });
        const { data, lines, exitCode } = await run(api, flags, command.args[0] ?? '');
        print(...(flags.json ? [JSON.stringify(data, null, 2)] : lines));
        process.exitCode = exitCode;
      } catch (error) {
        if (flags.json && isProblem(error)) print(JSON.stringify(error.problem, null, 2));
        throw error;
      }
    });
}

/** The same, for a command about one cluster. */
export function operation<Flags extends ConsoleFlags>(
  command: Command,
  run: (api: Api, flags: Flags, subject: string) => Promise<Outcome>,
): Command {
  return siteOperation(command.addOption(clusterOption()), run);
}

type Slice<T> = Omit<Page<T>, 'total'>;

/** A list's items, or the first `most` of them. */
export async function everyPage<T>(
  list: (query: { limit: number; cursor?: string }) => Promise<Slice<T>>,
  most = Infinity,
): Promise<T[]> {
  const items: T[] = [];
  for (let cursor: string | null | undefined; cursor !== null && items.length < most;) {
    const limit = Math.min(most - items.length, limits.pageSize);
    const page: Slice<T> = await list({ limit, cursor });
    items.push(...page.items);
    cursor = page.next;
  }
  return items;
}

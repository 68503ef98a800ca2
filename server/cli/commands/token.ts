import { join } from 'node:path';
import { Command, Option } from 'commander';
import { outcomeOf, role, tokenName } from '../../contract/access.ts';
import type { AuditEntry, Role, Token } from '../../contract/access.ts';
import { limits } from '../../contract/limits.ts';
import { StartError } from '../../runtime/errors.ts';
import { operation, operator, everyPage } from '../operate/console.ts';
import type { ConsoleFlags, Outcome } from '../operate/console.ts';
import type { TokenApi } from '../operate/token-store.ts';
import { checkedBy, dataDirOption, DEFAULT_DATA_DIR, wholeNumber } from '../options.ts';
import { table } from '../terminal.ts';
import { BUILT_IN } from '../up/plan.ts';

interface Flags extends ConsoleFlags {
  database?: true;
  dataDir: string;
}

const typed = (command: Command, flag: string): boolean =>
  command.getOptionValueSource(flag) === 'cli';

/** A command that goes through a coordinator or, with `--database`, round it. */
function tokenOperation<Own>(
  command: Command,
  run: (api: TokenApi, flags: Flags & Own, name: string) => Promise<Outcome>,
): void {
  command
    .option('--database', 'use DATABASE_URL or the embedded database, with no coordinator or token')
    .addOption(dataDirOption().default(join(DEFAULT_DATA_DIR, BUILT_IN)));
  operation<Flags & Own>(command, async (api, flags, name) => {
    if (typed(command, 'dataDir') && (!flags.database || process.env.DATABASE_URL))
      throw new StartError('--data-dir needs --database, and no DATABASE_URL.');
    if (!flags.database) return run(api, flags, name);
    const { withTokenStore } = await import('../operate/token-store.ts');
    return withTokenStore(flags.dataDir, operator(), (store) => run(store, flags, name));
  });
}

const toMinute = (at: string | null): string => (at ? `${at.slice(0, 16)}Z` : '-');

function rowOf(token: Token): string[] {
  return [
    token.name,
    token.role,
    token.cluster ?? '-',
    token.state,
    toMinute(token.lastUsedAt),
    toMinute(token.expiresAt),
    token.createdBy,
    token.description,
  ];
}

export function tokenCommand(): Command {
  const token = new Command('token').description('Create, list and revoke API tokens');

  const create = token
    .command('create <name>')
    .description('Create a token, and print its secret once. The first one makes tokens required')
    .addOption(
      new Option('--role <role>', "what it allows; an agent's is good for --cluster alone")
        .choices(role.options)
        .makeOptionMandatory(),
    )
    .option('--description <text>', 'what it is for')
    .option('--expires-in <duration>', 'how long it lasts, as in 90d (default: until revoked)');
  tokenOperation<{ role: Role; description?: string; expiresIn?: string }>(
    create,
    async (api, { role, description, expiresIn, json, ...flags }, name) => {
      // A --cluster that was typed is sent, so that nobody takes an operator's token for a narrow one.
      const cluster = role === 'agent' || typed(create, 'cluster') ? flags.cluster : null;
      const made = await api.createToken({ body: { name, role, cluster, description, expiresIn } });
      const notes = [
        `Created the ${role} token ${name}${cluster ? ` for the cluster ${cluster}` : ''}. Keep it now: it is not shown again.`,
        ...(made.first ? ['From now on, every caller needs a token.'] : []),
      ];
      if (!json) process.stderr.write(`${notes.join(' ')}\n`);
      return { data: made, lines: [made.secret] };
    },
  );

  tokenOperation<{ all?: true }>(
    token
      .command('list')
      .description('List the active tokens')
      .option('--all', 'list expired and revoked ones too'),
    async (api, { all }) => {
      const tokens = (await everyPage((query) => api.listTokens({ query }))).filter(
        ({ state }) => all ?? state === 'active',
      );
      const head = [
        'NAME',
        'ROLE',
        'CLUSTER',
        'STATE',
        'LAST USED',
        'EXPIRES',
        'BY',
        'DESCRIPTION',
      ];
      return { data: tokens, lines: table([head, ...tokens.map(rowOf)]) };
    },
  );

  tokenOperation(
    token
      .command('revoke <name>')
      .description('Revoke a token, end its sessions and close its sockets'),
    async (api, _, name) => {
      // A secret that was given by mistake must not travel in a URL, nor reach the audit trail.
      if (/^gw_[\w-]{43}$/.test(name) || !tokenName.safeParse(name).success)
        throw new StartError("Give the token's name, as `token list` shows it.");
      return { data: await api.revokeToken({ params: { name } }), lines: [`${name} is revoked.`] };
    },
  );
  return token;
}

function auditRow(entry: AuditEntry): string[] {
  const { at, actor, action, cluster, subject, detail } = entry;
  const time = `${at.slice(0, 19)}Z`;
  return [time, actor, action, cluster ?? '-', subject ?? '-', outcomeOf(entry), detail ?? ''];
}

export function auditCommand(): Command {
  const audit = new Command('audit')
    .description('List who did what, newest first, in every cluster unless --cluster is given')
    .option('--actor <name>', 'only actors whose name holds this')
    .option('--action <operation>', 'only this action, as in dropGraph')
    .addOption(
      new Option('--limit <count>', 'the most entries')
        .argParser(checkedBy(wholeNumber(1, 1_000_000)))
        .default(50),
    );
  return operation<ConsoleFlags & { actor?: string; action?: string; limit: number }>(
    audit,
    async (api, { actor, action, limit, ...flags }) => {
      const cluster = typed(audit, 'cluster') ? flags.cluster : undefined;
      const entries: AuditEntry[] = [];
      for (let cursor: string | null | undefined; cursor !== null && entries.length < limit;) {
        const size = Math.min(limit - entries.length, limits.pageSize);
        const page = await api.listAudit({
          query: { cluster, actor, action, cursor, limit: size },
        });
        entries.push(...page.items);
        cursor = page.next;
      }
      const head = ['TIME', 'WHO', 'ACTION', 'CLUSTER', 'SUBJECT', 'OUTCOME', 'DETAIL'];
      return { data: entries, lines: table([head, ...entries.map(auditRow)]) };
    },
  );
}

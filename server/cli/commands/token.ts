import { join } from 'node:path';
import { Command, Option } from 'commander';
import { role, tokenName } from '../../contract/api/access.ts';
import type { Role, Token } from '../../contract/api/access.ts';
import { BUILT_IN } from '../../engines/list.ts';
import { UsageError } from '../../runtime/errors.ts';
import { everyPage, operator, siteOperation } from '../operate/console.ts';
import type { Outcome, SiteConsoleFlags } from '../operate/console.ts';
import type { TokenApi } from '../operate/token-store.ts';
import { clusterOption, dataDirOption, DEFAULT_DATA_DIR, isTyped } from '../options.ts';
import { table, toMinute } from '../terminal.ts';

interface Flags extends SiteConsoleFlags {
  database?: true;
  dataDir: string;
}

/** A command that goes through a coordinator or, with `--database`, round it. */
function tokenOperation<Own>(
  command: Command,
  run: (api: TokenApi, flags: Flags & Own, name: string) => Promise<Outcome>,
): void {
  command
    .option('--database', 'use DATABASE_URL or the embedded database, with no coordinator or token')
    .addOption(dataDirOption().default(join(DEFAULT_DATA_DIR, BUILT_IN)));
  siteOperation<Flags & Own>(command, async (api, flags, name) => {
    if (isTyped(command, 'dataDir') && (!flags.database || process.env.DATABASE_URL))
      throw new UsageError('--data-dir needs --database, and no DATABASE_URL.');
    if (!flags.database) return run(api, flags, name);
    if (isTyped(command, 'coordinator') || isTyped(command, 'tokenFile'))
      throw new UsageError(
        '--database uses no coordinator, so takes no --coordinator or --token-file.',
      );
    const { withTokenStore } = await import('../operate/token-store.ts');
    return withTokenStore(flags.dataDir, operator(), (store) => run(store, flags, name));
  });
}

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
    .addOption(clusterOption())
    .option('--description <text>', 'what it is for')
    .option('--expires-in <duration>', 'how long it lasts, as in 90d (default: until revoked)');
  tokenOperation<{ role: Role; cluster: string; description?: string; expiresIn?: string }>(
    create,
    async (api, { role, description, expiresIn, json, ...flags }, name) => {
      // A --cluster that was typed is sent, so that nobody takes an operator's token for a narrow one.
      const cluster = role === 'agent' || isTyped(create, 'cluster') ? flags.cluster : null;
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
        throw new UsageError("Give the token's name, as `token list` shows it.");
      return { data: await api.revokeToken({ params: { name } }), lines: [`${name} is revoked.`] };
    },
  );
  return token;
}

import { isIP } from 'node:net';
import { Command, Option } from 'commander';
import type { Registry } from 'prom-client';
import type { AgentGroup, GroupOptions } from '../../agent/group.ts';
import { hostOf } from '../../contract/names.ts';
import { SCHEMA_NEWS_PATH } from '../../contract/schema/news.ts';
import type { SchemaNews } from '../../contract/schema/news.ts';
import { loadRole } from '../../engines/roles.ts';
import { UsageError } from '../../runtime/errors.ts';
import type { Running } from '../../runtime/listen.ts';
import { isLookedUp, plainUrl, serverAddress } from '../dns/flags.ts';
import { engineOption, STOCK } from '../engines.ts';
import { listenSettings, withListenOptions } from '../listen-flags.ts';
import type { ListenFlags } from '../listen-flags.ts';
import {
  checkedBy,
  clusterOption,
  coordinatorOption,
  portOption,
  withOptions,
} from '../options.ts';
import { runPart } from '../run-part.ts';
import type { PartContext } from '../run-part.ts';
import { serverEntries, serverOptions, serverSettings } from '../server-flags.ts';
import type { ServerFlags } from '../server-flags.ts';
import { readToken, tokenFileOption } from '../token-flags.ts';
import type { TokenFlags } from '../token-flags.ts';

interface Flags extends ServerFlags, ListenFlags, TokenFlags {
  coordinator: string[];
  cluster: string;
  for?: string;
  restartCommand?: string;
}

type Shared = Omit<GroupOptions, 'roster' | 'duty'>;

const WHICH = "Say with --for which of the servers is this agent's.";

async function forListed(
  flags: Flags,
  shared: Shared,
  metrics: Registry,
  signal: AbortSignal,
): Promise<AgentGroup> {
  const servers = serverSettings(flags);
  const server = servers.find(
    ({ url }) => url === flags.for || (!flags.for && servers.length === 1),
  );
  if (!server) throw new UsageError(WHICH);
  const { startAgent } = await import('../../agent/agent.ts');
  const { exposeAgents } = await import('../../agent/metrics.ts');
  const { id, url, gremlinUrl } = server;
  const admin = shared.adminOf(server);
  const agent = startAgent({ ...shared, id, url, gremlinUrl, admin }, signal);
  exposeAgents(metrics, agent);
  return { ...agent, agents: () => [agent] };
}

/** `--for` is one of the `--server`s, or one address of a `dns+` name, as for an agent beside its server. */
async function dutyOf(flags: Flags): Promise<GroupOptions['duty']> {
  if (flags.for === undefined) return () => true;
  const url = plainUrl(flags.for);
  const { protocol, port } = new URL(url);
  const entries = serverEntries(flags);
  const entry = entries[flags.server.indexOf(flags.for)];
  if (entry?.dnsName)
    return (server) => server.dnsName === entry.dnsName && new URL(server.url).port === port;
  if (entry) return entry;
  const [pattern, second] = entries.filter(
    (one) => one.dnsName && new URL(one.url).port === port && one.url.startsWith(protocol),
  );
  if (!pattern || second || !isIP(hostOf(url)))
    throw new UsageError(
      `${WHICH} Give a --server, or an IP address with the port of one dns+ name.`,
    );
  return (await import('../../agent/roster.ts')).serverAt(pattern, hostOf(url));
}

async function forFound(
  flags: Flags,
  shared: Shared,
  metrics: Registry,
  signal: AbortSignal,
): Promise<AgentGroup> {
  const { startGroup } = await import('../../agent/group.ts');
  const { exposeAgents } = await import('../../agent/metrics.ts');
  const { rosterOf } = await import('../dns/roster.ts');
  const roster = rosterOf(flags, (server) => shared.adminOf(server), shared.log);
  const group = startGroup({ ...shared, roster, duty: await dutyOf(flags) }, signal);
  exposeAgents(metrics, () => group.agents());
  return group;
}

async function start(flags: Flags, { signal, log }: PartContext): Promise<Running> {
  const [listener, token] = [listenSettings(flags), readToken(flags)];
  const { createMetrics, listenForHealth } = await import('../../runtime/health.ts');
  const metrics = createMetrics();
  const { coordinator: coordinators, cluster, engine } = flags;
  const adminOf = await loadRole(engine, 'admin');
  const halting = new AbortController();
  // The agents tell the coordinator where this port is, so it listens a moment before they start.
  let group: AgentGroup | undefined = undefined;
  const unready = (): string | undefined => {
    if (signal.aborted) return 'The agent is stopping.';
    return group ? group.unready() : 'The agent is starting.';
  };
  const news = (query: URLSearchParams): SchemaNews | undefined =>
    group?.agents().flatMap((agent) => agent.schemaNews(Number(query.get('after'))));
  const pages = { [SCHEMA_NEWS_PATH]: news };
  // It is one server's probe, so a process with several agents must be told which.
  const restartDue = (query: URLSearchParams): string | undefined =>
    group
      ?.agents()
      .find(
        ({ id }, _, all) =>
          id === query.get('replica') || (all.length === 1 && !query.has('replica')),
      )
      ?.restartDue();
  const probes = { '/server/healthz': restartDue };
  const health = await listenForHealth(
    listener,
    { metrics, unready, pages, probes },
    halting.signal,
  );
  const { restartCommand } = flags;
  const shared = {
    coordinators,
    token,
    cluster,
    engine,
    adminOf,
    log,
    restartCommand,
    agentUrl: health.url,
  };
  const run = flags.server.some(isLookedUp) ? forFound : forListed;
  group = await run(flags, shared, metrics, signal);
  void group.stopped.then(() => halting.abort());
  return health;
}

export function agentCommand(): Command {
  const command = withListenOptions(new Command('agent'))
    .description(
      "Run the agent of one stock server, or one for each address of a dns+ name. Name all the cluster's servers",
    )
    .addOption(coordinatorOption())
    .addOption(clusterOption())
    .addOption(engineOption('the engine', STOCK).makeOptionMandatory())
    .addOption(
      new Option(
        '--for <url>',
        "which --server is this agent's, or which address of a dns+ name",
      ).argParser(checkedBy(serverAddress)),
    )
    .addOption(portOption('--port <port>', 'for gateways, /healthz, /readyz and /metrics', 0))
    .addOption(
      new Option(
        '--restart-command <command>',
        'restarts the server at $GRAPHWARDEN_SERVER, where nothing else cures it',
      ).env('GRAPHWARDEN_RESTART_COMMAND'),
    )
    .addOption(tokenFileOption());
  return withOptions(command, serverOptions()).action((flags: Flags) =>
    runPart('agent', (context) => start(flags, context)),
  );
}

import { setMaxListeners } from 'node:events';
import { Command, Option } from 'commander';
import type { Agent } from '../../agent/agent.ts';
import { BUILT_IN } from '../../engines/list.ts';
import { hashOf, newSecret } from '../../runtime/credentials.ts';
import { messageOf } from '../../runtime/errors.ts';
import type { Running } from '../../runtime/listen.ts';
import { aborted } from '../../runtime/pause.ts';
import { listenSettings, withListenOptions } from '../listen-flags.ts';
import type { ListenFlags } from '../listen-flags.ts';
import {
  checkedBy,
  clusterOption,
  coordinatorOption,
  countOption,
  databaseUrl,
  durationOption,
  idOption,
  portOption,
  wholeNumber,
} from '../options.ts';
import { runPart } from '../run-part.ts';
import type { PartContext } from '../run-part.ts';
import { readToken, tokenFileOption } from '../token-flags.ts';
import { version } from '../version.ts';
import type { TokenFlags } from '../token-flags.ts';
import { tokensOfUp } from '../up/own-tokens.ts';

interface Flags extends ListenFlags, TokenFlags {
  coordinator: string[];
  cluster: string;
  id: string;
  maxGraphs?: number;
  connections: number;
  maxBacklog: number;
  indexWait: number;
}

/** With the time that open requests then get, it fits in the 15 s that a part has to stop. */
const VACATE_MS = 8000;

async function startServer(flags: Flags, { signal: stopping, log }: PartContext): Promise<Running> {
  const { coordinator: coordinators, cluster, id } = flags;
  const [listener, token] = [listenSettings(flags), readToken(flags)];
  const { startAgent } = await import('../../agent/agent.ts');
  const { exposeAgents } = await import('../../agent/metrics.ts');
  const { createApi } = await import('../../client/api.ts');
  const { createBuiltinAdmin } = await import('../../engines/builtin/admin.ts');
  const { startGraphServer } = await import('../../graph-server/server.ts');
  const { createMetrics } = await import('../../runtime/health.ts');
  const { openDatabase } = await import('../../store/open.ts');
  const { connectSearch } = await import('../search-backends.ts');

  const search = connectSearch(log, Math.ceil(flags.connections / 2));
  const database = await openDatabase(
    { url: databaseUrl(), log, connections: flags.connections },
    stopping,
  );
  const metrics = createMetrics();
  // The agent proves graphs as a client would, with a token that only this process knows.
  const prover = newSecret('gw');
  const halting = new AbortController();
  const { signal } = halting;
  setMaxListeners(0, signal);
  // The agent needs the server's address, so the server listens a moment before it has one.
  const started: { agent?: Agent } = {};
  const { url, graphs, stopped } = await startGraphServer(
    {
      cluster,
      ...listener,
      maxGraphs: flags.maxGraphs ?? Infinity,
      database,
      indexing: {
        backends: search.backends,
        maxBacklog: flags.maxBacklog,
        waitMs: flags.indexWait,
      },
      apiWith: (token) => createApi({ urls: coordinators, token, actor: `a client of ${id}` }),
      runTokens: [...tokensOfUp(), { role: 'viewer', cluster: null, hash: hashOf(prover) }],
      metrics,
      log,
      unready() {
        if (stopping.aborted) return 'The server is stopping.';
        return started.agent ? started.agent.unready() : 'The agent is starting.';
      },
      onSchemaChange: (graph) => started.agent?.check(graph),
    },
    signal,
  );
  const agent = startAgent(
    {
      coordinators,
      token,
      cluster,
      engine: BUILT_IN,
      id,
      url,
      gremlinUrl: null,
      admin: createBuiltinAdmin({
        cluster,
        version: `Graphwarden ${version}`,
        url,
        token: prover,
        graphs,
        database,
      }),
      log,
      onReconnect: ({ missed }) => {
        if (missed) graphs.forgetSchemas();
      },
    },
    signal,
  );
  started.agent = agent;
  exposeAgents(metrics, agent);

  /** Gateways stop using the server before it stops listening. */
  async function leaveRouting(): Promise<void> {
    // Another server may have joined under this id, and must not be drained.
    if (!agent.figures().membership) return;
    await createApi({ urls: coordinators, token, actor: `agent ${id}` }).vacateReplica({
      params: { cluster, replica: id },
      query: { timeout: `${VACATE_MS}ms` },
      deadlineMs: VACATE_MS + 1000,
    });
  }
  void aborted(stopping)
    .then(leaveRouting)
    .catch((error: unknown) => log.warn(`it stops while gateways may use it: ${messageOf(error)}`))
    .then(() => halting.abort());
  const close = (): Promise<void> => search.close().then(() => database.close());
  return { url, stopped: Promise.all([stopped, agent.stopped]).then(close) };
}

export function serverCommand(): Command {
  return withListenOptions(new Command('server'))
    .description(
      'Run a built-in graph server, with its agent inside, on the database at DATABASE_URL',
    )
    .addOption(coordinatorOption())
    .addOption(clusterOption())
    .addOption(idOption("this replica's name in the cluster").makeOptionMandatory())
    .addOption(
      portOption('--port <port>', 'for graph clients, /healthz, /readyz and /metrics', 8080),
    )
    .addOption(
      new Option(
        '--max-graphs <count>',
        'the most graphs that it will serve (default: no limit)',
      ).argParser(checkedBy(wholeNumber(0, 1_000_000))),
    )
    .addOption(
      countOption(
        '--connections <count>',
        'the most database connections for graphs; searches may open half as many more',
        8,
        1000,
      ),
    )
    .addOption(
      countOption(
        '--max-backlog <count>',
        'the unconfirmed writes of a search index at which more are refused',
        1_000_000,
        1_000_000_000,
      ).env('GRAPHWARDEN_MAX_BACKLOG'),
    )
    .addOption(
      durationOption(
        '--index-wait <duration>',
        'how long a direct write waits for its search indexes',
        '5s',
        '1ms',
        '1m',
      ).env('GRAPHWARDEN_INDEX_WAIT'),
    )
    .addOption(tokenFileOption())
    .action((flags: Flags) => runPart('server', (context) => startServer(flags, context)));
}

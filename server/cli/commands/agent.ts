import { Command, Option } from 'commander';
import { StartError } from '../../runtime/errors.ts';
import type { Running } from '../../runtime/listen.ts';
import { stockAdmins } from '../engines.ts';
import type { StockEngine } from '../engines.ts';
import { listenSettings, withListenOptions } from '../listen-flags.ts';
import type { ListenFlags } from '../listen-flags.ts';
import { address, checkedBy, clusterOption, coordinatorOption, portOption } from '../options.ts';
import { runPart } from '../run-part.ts';
import type { PartContext } from '../run-part.ts';
import { serverOptions, serverSettings } from '../server-flags.ts';
import type { ServerFlags } from '../server-flags.ts';
import { readToken, tokenFileOption } from '../token-flags.ts';
import type { TokenFlags } from '../token-flags.ts';

interface Flags extends ServerFlags, ListenFlags, TokenFlags {
  coordinator: string[];
  cluster: string;
  engine: StockEngine;
  for?: string;
}

async function start(flags: Flags, { signal, log }: PartContext): Promise<Running> {
  const [listener, token] = [listenSettings(flags), readToken(flags)];
  const servers = serverSettings(flags);
  const server = servers.find(
    ({ url }) => url === flags.for || (!flags.for && servers.length === 1),
  );
  if (!server) throw new StartError("Say with --for which of the servers is this agent's.");
  const { startAgent } = await import('../../agent/agent.ts');
  const { createMetrics, listenForHealth } = await import('../../runtime/health.ts');

  const metrics = createMetrics();
  const { coordinator: coordinators, cluster, engine } = flags;
  const { id, url, gremlinUrl } = server;
  const admin = (await stockAdmins[engine]())(server);
  const agent = startAgent(
    { coordinators, token, cluster, engine, id, url, gremlinUrl, admin, metrics, log },
    signal,
  );
  const health = await listenForHealth(
    listener,
    { metrics, unready: () => agent.unready() },
    signal,
  );
  return { url: health.url, stopped: agent.stopped.then(() => health.stopped) };
}

export function agentCommand(): Command {
  const command = withListenOptions(new Command('agent'))
    .description(
      "Run the agent of one stock server. Name all the cluster's servers: a refresh needs a second one",
    )
    .addOption(coordinatorOption())
    .addOption(clusterOption())
    .addOption(
      new Option('--engine <name>', 'the engine')
        .choices(Object.keys(stockAdmins))
        .makeOptionMandatory(),
    )
    .addOption(
      new Option('--for <url>', "which --server is this agent's").argParser(checkedBy(address)),
    )
    .addOption(portOption('--port <port>', 'for /healthz, /readyz and /metrics', 0))
    .addOption(tokenFileOption());
  for (const option of serverOptions()) command.addOption(option);
  return command.action((flags: Flags) => runPart('agent', (context) => start(flags, context)));
}

import { Command } from 'commander';
import type { Api } from '../../client/api.ts';
import { settingsIn } from '../../contract/cluster.ts';
import type { ClusterSettings } from '../../contract/cluster.ts';
import { formatDuration } from '../../contract/duration.ts';
import { clusterName } from '../../contract/names.ts';
import { isProblem } from '../../contract/api/problem.ts';
import type { ClusterView } from '../../contract/state/views.ts';
import { ENGINES } from '../../engines/list.ts';
import { UsageError } from '../../runtime/errors.ts';
import { pause } from '../../runtime/pause.ts';
import { engineOption } from '../engines.ts';
import { everyPage, operation, siteOperation } from '../operate/console.ts';
import type { ConsoleFlags, Outcome } from '../operate/console.ts';
import { checkedBy, durationOption, isTyped, withOptions } from '../options.ts';
import { engineSettingOptions, settingOptions } from '../setting-flags.ts';
import { table } from '../terminal.ts';

interface Flags extends ConsoleFlags, Partial<ClusterSettings> {
  engine: string;
  timeout: number;
  leaveDeadLetters?: true;
}

const RETRY_MS = 1000;

function stateOf({ detachment, settings }: ClusterView): string {
  if (detachment) return detachment.marked.length > 0 ? 'detaching' : 'detached';
  return settings.observe ? 'observed' : 'managed';
}

/** A command about the cluster that its argument names, or else `--cluster`. */
function about(command: Command, run: (api: Api, flags: Flags) => Promise<Outcome>): void {
  operation<Flags>(
    // An empty name, as from an unset variable, must not stand for the default cluster.
    command.argument('[name]', 'the cluster, in place of --cluster', checkedBy(clusterName)),
    (api, flags, name) => {
      if (name && isTyped(command, 'cluster') && name !== flags.cluster)
        throw new UsageError(`Name one cluster: ${name}, or --cluster ${flags.cluster}.`);
      return run(api, { ...flags, cluster: name || flags.cluster });
    },
  );
}

/** What `up` does before it starts a cluster's parts, for those who start the parts themselves. */
async function declare(api: Api, flags: Flags): Promise<Outcome> {
  const { cluster, engine } = flags;
  const body = { engine, settings: settingsIn(flags) };
  for (const deadline = performance.now() + flags.timeout; ; await pause(RETRY_MS)) {
    try {
      const data = await api.declareCluster({ params: { cluster }, body });
      const settings = Object.entries(data.settings).map((pair) => pair.join('='));
      return { data, lines: [`${data.name} is declared, with ${settings.join(', ')}.`] };
    } catch (error) {
      if (!isProblem(error, 'unavailable') || performance.now() >= deadline) throw error;
    }
  }
}

async function detach(api: Api, { cluster, timeout, leaveDeadLetters }: Flags): Promise<Outcome> {
  const data = await api.detachCluster({
    params: { cluster },
    query: { timeout: formatDuration(timeout) },
    body: { leaveDeadLetters },
  });
  const skipped = data.detachment?.skipped ?? [];
  return {
    data,
    lines: [
      `${cluster} is detached: Graphwarden changes nothing there, and raises no alert.`,
      ...(skipped.length > 0
        ? [`With no live agent, our changes were not undone on: ${skipped.join(', ')}.`]
        : []),
      'Point the clients at the servers, then stop the gateways, agents and indexers.',
    ],
  };
}

export function clusterCommand(): Command {
  const command = new Command('cluster').description('List, declare, detach and forget clusters');
  const verb = (name: string, description: string): Command =>
    command.command(name).description(description);

  siteOperation(verb('list', 'List clusters'), async (api) => {
    const clusters = await everyPage((query) => api.listClusters({ query }));
    const rows = clusters.map((one) => [one.name, one.engine, stateOf(one)]);
    return { data: clusters, lines: table([['NAME', 'ENGINE', 'STATE'], ...rows]) };
  });
  const settings = settingOptions();
  const declaring = verb(
    'declare',
    'Declare a cluster, or change its settings. Those left out stay as they are',
  )
    .addOption(engineOption('the engine', ENGINES).makeOptionMandatory())
    .addOption(settings.observe)
    .option('--no-observe', 'manage it')
    .addOption(settings.routeToUnknown)
    .option('--no-route-to-unknown', 'send them none')
    .addOption(settings.routing);
  about(
    withOptions(declaring, engineSettingOptions()).addOption(
      durationOption(
        '--timeout <duration>',
        'how long to wait for a coordinator',
        '0s',
        '0s',
        '1h',
      ),
    ),
    declare,
  );
  about(
    verb('detach', 'Stop managing a cluster. It deletes no graph')
      .addOption(
        durationOption(
          '--timeout <duration>',
          'how long to wait for open work',
          '30s',
          '1ms',
          '5m',
        ),
      )
      .option('--leave-dead-letters', 'although their documents will stay missing'),
    detach,
  );
  about(verb('attach', 'Manage a detached cluster again'), async (api, { cluster }) => {
    const data = await api.attachCluster({ params: { cluster } });
    return { data, lines: [`${data.name} is ${stateOf(data)}.`] };
  });
  siteOperation(
    verb('forget <name>', 'Forget a detached cluster whose agents and gateways have stopped'),
    async (api, _, cluster) => ({
      data: await api.forgetCluster({ params: { cluster } }),
      lines: [`${cluster} is forgotten. Its graphs are as they were.`],
    }),
  );
  return command;
}

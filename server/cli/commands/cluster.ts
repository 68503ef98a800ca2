import { Command } from 'commander';
import { formatDuration } from '../../contract/duration.ts';
import type { ClusterView } from '../../contract/views.ts';
import { everyPage, operation } from '../operate/console.ts';
import type { ConsoleFlags } from '../operate/console.ts';
import { durationOption } from '../options.ts';
import { table } from '../terminal.ts';
import { declareCommand } from './cluster-declare.ts';

function standingOf({ detachment, settings }: ClusterView): string {
  if (detachment) return detachment.marked.length > 0 ? 'detaching' : 'detached';
  return settings.observe ? 'observed' : 'managed';
}

export function clusterCommand(): Command {
  const command = new Command('cluster').description('List, declare, detach and forget clusters');
  command.addCommand(declareCommand());

  operation(command.command('list').description('List clusters'), async (api) => {
    const clusters = await everyPage((query) => api.listClusters({ query }));
    const rows = clusters.map((one) => [one.name, one.engine, standingOf(one)]);
    return { data: clusters, lines: table([['NAME', 'ENGINE', 'STATE'], ...rows]) };
  });

  operation<ConsoleFlags & { timeout: number; leaveDeadLetters?: true }>(
    command
      .command('detach [name]')
      .description('Stop managing a cluster. It deletes no graph')
      .addOption(
        durationOption('--timeout <time>', 'how long to wait for open work', '30s', '1ms', '5m'),
      )
      .option('--leave-dead-letters', 'although their documents will stay missing'),
    async (api, { timeout, leaveDeadLetters, ...flags }, name) => {
      const cluster = name || flags.cluster;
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
            ? [`With no live agent, these were not checked for markers: ${skipped.join(', ')}.`]
            : []),
          'Point the clients at the servers, then stop the gateways, agents and indexers.',
        ],
      };
    },
  );

  operation(
    command.command('attach [name]').description('Manage a detached cluster again'),
    async (api, flags, name) => {
      const data = await api.attachCluster({ params: { cluster: name || flags.cluster } });
      return { data, lines: [`${data.name} is ${standingOf(data)}.`] };
    },
  );

  operation(
    command
      .command('forget <name>')
      .description('Forget a detached cluster whose agents and gateways have stopped'),
    async (api, _, cluster) => ({
      data: await api.forgetCluster({ params: { cluster } }),
      lines: [`${cluster} is forgotten. Its graphs are as they were.`],
    }),
  );
  return command;
}

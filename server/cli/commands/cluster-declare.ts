import { Command, Option } from 'commander';
import { clusterSettings } from '../../contract/cluster.ts';
import type { ClusterSettings } from '../../contract/cluster.ts';
import { isProblem } from '../../contract/problem.ts';
import { pause } from '../../runtime/pause.ts';
import { stockAdmins } from '../engines.ts';
import { operation } from '../operate/console.ts';
import type { ConsoleFlags } from '../operate/console.ts';
import { durationOption } from '../options.ts';
import { BUILT_IN } from '../up/plan.ts';

interface Flags extends ConsoleFlags, Partial<ClusterSettings> {
  engine: string;
  timeout: number;
}

const RETRY_MS = 1000;

/** What `up` does before it starts a cluster's parts, for those who start the parts themselves. */
export function declareCommand(): Command {
  const { routing, markers } = clusterSettings.shape;
  const command = new Command('declare')
    .description('Declare a cluster, or change its settings. Those left out stay as they are')
    .argument('[name]')
    .addOption(
      new Option('--engine <name>', 'the engine')
        .choices([BUILT_IN, ...Object.keys(stockAdmins)])
        .makeOptionMandatory(),
    )
    .option('--observe', 'show and alert, but change nothing')
    .option('--no-observe', 'manage it')
    .option('--route-to-unknown', 'send traffic to servers that have no agent')
    .option('--no-route-to-unknown', 'send them none')
    .addOption(
      new Option('--routing <mode>', 'pinned keeps each graph on one replica').choices(
        routing.options,
      ),
    )
    .addOption(
      new Option(
        '--markers <graphs>',
        'the graphs in which a schema refresh may write a marker key',
      ).choices(markers.options),
    )
    .addOption(
      durationOption(
        '--timeout <duration>',
        'how long to wait for a coordinator',
        '0s',
        '0s',
        '1h',
      ),
    );

  return operation<Flags>(command, async (api, flags, name) => {
    const { engine, observe, routeToUnknown, routing, markers } = flags;
    const params = { cluster: name || flags.cluster };
    const body = { engine, settings: { observe, routeToUnknown, routing, markers } };
    for (const deadline = performance.now() + flags.timeout; ; await pause(RETRY_MS)) {
      try {
        const data = await api.declareCluster({ params, body });
        const settings = Object.entries(data.settings).map((pair) => pair.join('='));
        return { data, lines: [`${data.name} is declared, with ${settings.join(', ')}.`] };
      } catch (error) {
        if (!isProblem(error, 'unavailable') || performance.now() >= deadline) throw error;
      }
    }
  });
}

import { Option } from 'commander';
import { clusterSettings } from '../contract/cluster.ts';
import type { ClusterSettings } from '../contract/cluster.ts';

/** A flag for each setting of a cluster. None has a default. */
export function settingOptions(): Record<keyof ClusterSettings, Option> {
  const { routing, markers } = clusterSettings.shape;
  return {
    observe: new Option('--observe', 'show and alert, but change nothing'),
    routeToUnknown: new Option('--route-to-unknown', 'send traffic to servers that have no agent'),
    routing: new Option('--routing <mode>', 'pinned keeps each graph on one replica').choices(
      routing.options,
    ),
    markers: new Option(
      '--markers <graphs>',
      "the graphs in which HugeGraph's schema refresh may write a marker key",
    ).choices(markers.options),
  };
}

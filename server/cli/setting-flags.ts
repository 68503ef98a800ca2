import { Option } from 'commander';
import { clusterSettings, ENGINE_SETTINGS } from '../contract/cluster.ts';

/** A flag for each setting that any cluster has. None has a default. */
export function settingOptions(): Record<'observe' | 'routeToUnknown' | 'routing', Option> {
  const { routing } = clusterSettings.shape;
  return {
    observe: new Option('--observe', 'show and alert, but change nothing'),
    routeToUnknown: new Option('--route-to-unknown', 'send traffic to servers that have no agent'),
    routing: new Option('--routing <mode>', '`pinned` keeps each graph on one replica').choices(
      routing.options,
    ),
  };
}

/** A flag for each setting that an engine declares. With `defaults`, each has the engine's. */
export function engineSettingOptions({ defaults = false } = {}): Option[] {
  return Object.values(ENGINE_SETTINGS).map(({ flag, help, schema, fallback }) =>
    new Option(flag, help).choices(schema.options).default(defaults ? fallback : undefined),
  );
}

import { Option } from 'commander';
import { DEFAULT_SETTINGS } from '../../contract/cluster.ts';
import type { ClusterSettings } from '../../contract/cluster.ts';
import { BUILT_IN, ENGINES } from '../../engines/list.ts';
import { coordinatorOptions } from '../commands/coordinator.ts';
import { serverAddress } from '../dns/flags.ts';
import { engineOption, titlesOf, WITH_SHIELD } from '../engines.ts';
import { listenOptions } from '../listen-flags.ts';
import type { ListenFlags } from '../listen-flags.ts';
import {
  checkedBy,
  clusterOption,
  dataDirOption,
  DEFAULT_PORT,
  listOption,
  portOption,
  wholeNumber,
} from '../options.ts';
import { serverOptions } from '../server-flags.ts';
import type { ServerFlags } from '../server-flags.ts';
import { engineSettingOptions, settingOptions } from '../setting-flags.ts';

export const DEFAULT_GATEWAY_PORT = DEFAULT_PORT + 1;

/** It also holds those of `coordinatorOptions`, which are only passed on. */
export interface SiteFlags extends ListenFlags {
  dataDir?: string;
}

export interface ClusterFlags extends ServerFlags, ClusterSettings {
  cluster: string;
  gatewayPort: number;
  metricsPort: number;
  shieldPort?: number;
  sample: boolean;
  withoutAgent: string[];
}

export type UpFlags = SiteFlags & ClusterFlags;

/** Those that hold for all clusters. */
export function siteOptions(): Option[] {
  return [
    portOption('--port <port>', 'the port of the dashboard and the API', DEFAULT_PORT),
    dataDirOption().default(undefined),
    ...listenOptions(),
    ...coordinatorOptions(),
  ];
}

/** Those that also have a meaning for the clusters of a file. */
export function anyClusterOptions(): Option[] {
  return [
    clusterOption(),
    portOption('--gateway-port <port>', 'where graph clients connect', DEFAULT_GATEWAY_PORT),
    settingOptions().observe.default(DEFAULT_SETTINGS.observe),
    new Option('--no-sample', 'make no sample graph at the first start'),
  ];
}

/** Those that describe the one cluster of an `up` that has no file. */
export function oneClusterOptions(): Option[] {
  const { routeToUnknown, routing } = settingOptions();
  return [
    engineOption('the built-in cluster, or the engine of --server', ENGINES).default(BUILT_IN),
    ...serverOptions(),
    listOption(
      '--without-agent <url>',
      'a --server whose agent runs elsewhere, or that has none',
      serverAddress,
    ),
    portOption(
      '--metrics-port <port>',
      "the gateway's metrics, with the agents', the indexer's and the shield's on the ports after it",
      0,
    ),
    new Option(
      '--shield-port <port>',
      `run a shield there, for ${titlesOf(WITH_SHIELD)}'s servers to use as their index`,
    ).argParser(checkedBy(wholeNumber(0, 65_535))),
    routeToUnknown.default(DEFAULT_SETTINGS.routeToUnknown),
    routing.default(DEFAULT_SETTINGS.routing),
    ...engineSettingOptions({ defaults: true }),
  ];
}

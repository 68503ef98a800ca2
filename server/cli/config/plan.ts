import { dirname, resolve } from 'node:path';
import { UsageError } from '../../runtime/errors.ts';
import { coordinatorOptions } from '../commands/coordinator.ts';
import type { Mistake } from '../../contract/files/conform.ts';
import { UserFile } from '../files/user-file.ts';
import { ambientDatabaseUrl, clusterPlan, drainMsOf, sitePlan } from '../up/from-flags.ts';
import { siteOptions } from '../up/options.ts';
import type { SiteFlags, UpFlags } from '../up/options.ts';
import type { ClusterPlan, Env, UpPlan } from '../up/plan.ts';
import { portClashes } from '../up/port-clashes.ts';
import type { PortUse } from '../up/port-clashes.ts';
import { alertsEnv } from './alerts.ts';
import { TUNING } from './cluster-form.ts';
import type { ClusterForm } from './cluster-form.ts';
import { clusterFlags, clusterMistakes, secretsOf, tuningOf } from './clusters.ts';
import type { Reading } from './clusters.ts';
import { flagsOf } from './flag-keys.ts';
import { configForm, LISTEN } from './form.ts';
import type { ConfigForm } from './form.ts';
import { parseFlag } from './option.ts';
import { Secrets } from './secrets.ts';

/** These describe one cluster. Were they inherited, one cluster's password would go to another's servers. */
const OF_ONE_CLUSTER = /^GRAPHWARDEN_(ENGINE|OPENSEARCH|SHIELD)_/;

/** The clusters of the file, or the one that `--cluster` names. */
export function chosenClusters(
  file: UserFile,
  { clusters }: ConfigForm,
  only: string | undefined,
): [string, ClusterForm][] {
  const chosen = Object.entries(clusters).filter(([name]) => name === (only ?? name));
  if (chosen.length) return chosen;
  const rule = `has no ${only}, which --cluster names. It has ${Object.keys(clusters).join(', ')}`;
  throw file.error([{ path: ['clusters'], rule }]);
}

/** A flag wins over the file, the file over a variable, and a variable over the default. */
function siteFlags(form: ConfigForm, given: Partial<UpFlags>, folder: string, env: Env): SiteFlags {
  const written: Record<string, unknown> = {
    ...flagsOf(LISTEN, form.listen, folder),
    ...flagsOf(coordinatorOptions(), form.coordinator, folder),
    port: form.coordinator?.port,
    dataDir: form.dataDir && resolve(folder, form.dataDir),
    allowHost: form.listen?.allowHosts?.map((host) => host.toLowerCase()),
    ...given,
  };
  const entries = siteOptions().map((option) => {
    const name = option.attributeName();
    const text = option.envVar && env[option.envVar];
    if (written[name] !== undefined || !text)
      return [name, written[name] ?? (option.defaultValue as unknown)];
    const parsed = parseFlag(option, text);
    if ('rule' in parsed) throw new UsageError(`${option.envVar} ${parsed.rule}.`);
    return [name, parsed.value];
  });
  return Object.fromEntries(entries) as SiteFlags;
}

function listenMistakes({ tlsCert, tlsKey, advertise }: SiteFlags): Mistake[] {
  const mistakes: Mistake[] = [];
  if (!tlsCert !== !tlsKey)
    mistakes.push({ path: ['listen'], rule: 'needs both tlsCert and tlsKey, or neither' });
  if (advertise?.includes('://'))
    mistakes.push({ path: ['listen', 'advertise'], rule: 'must be a host alone' });
  return mistakes;
}

function databaseOf({ database }: ConfigForm, { secrets, mistakes }: Reading): string | undefined {
  if (!database) return secrets.skipped ? undefined : ambientDatabaseUrl();
  const url = secrets.read(database, ['database'])?.trim();
  if (url !== undefined && !/^postgres(ql)?:\/\//.test(url))
    mistakes.push({
      path: ['database'],
      rule: 'must hold an address that begins with postgresql://',
    });
  return url;
}

function portPath({ cluster = '', setting }: PortUse): string[] {
  if (setting === 'coordinator') return ['coordinator', 'port'];
  return ['clusters', cluster, ...(setting === 'metrics' ? ['metricsPort'] : [setting, 'port'])];
}

/** Gives undefined for a cluster with mistakes. */
function planOfCluster(
  [name, form]: [string, ClusterForm],
  given: Partial<UpFlags>,
  reading: Reading,
): ClusterPlan | undefined {
  const path = ['clusters', name];
  const secrets = secretsOf(form, path, reading);
  const mistakes = clusterMistakes(form, path);
  if (given.observe && !form.servers)
    mistakes.push({ path, rule: 'is built in, and --observe is for existing clusters' });
  reading.mistakes.push(...mistakes);
  if (mistakes.length) return undefined;
  const flags = clusterFlags(name, form);
  flags.gatewayPort = given.gatewayPort ?? flags.gatewayPort;
  flags.observe ||= given.observe ?? false;
  flags.sample &&= given.sample ?? true;
  const drainMs = drainMsOf(flagsOf(TUNING.gateway, form.gateway));
  const plan = clusterPlan(flags, Boolean(secrets.openSearch));
  return { ...plan, drainMs, tuning: tuningOf(form), secrets };
}

export interface PlanOptions {
  /** The flags that were typed. */
  given?: Partial<UpFlags>;
  env?: Env;
  /** False reads no secret and no file but this one. */
  secrets?: boolean;
}

export function planOfFile(file: UserFile, options: PlanOptions = {}): UpPlan {
  const { given = {}, env = process.env } = options;
  const form = file.as(configForm);
  const folder = dirname(file.name);
  const secrets = new Secrets(folder, options.secrets === false ? undefined : env);
  const { mistakes } = secrets;
  const reading = { folder, secrets, mistakes };

  const chosen = chosenClusters(file, form, given.cluster);
  const clusters = chosen.flatMap((cluster, place) => {
    const [name, { gateway }] = cluster;
    // A default that followed the order of the file would move a gateway when a cluster is added above it.
    if (chosen.length > 1 && (given.gatewayPort ?? gateway?.port) === undefined) {
      const rule = 'is missing: each of several clusters needs its own';
      mistakes.push({ path: ['clusters', name, 'gateway', 'port'], rule });
      return planOfCluster(cluster, { ...given, gatewayPort: 0 }, reading) ?? [];
    }
    const gatewayPort = given.gatewayPort && given.gatewayPort + place;
    return planOfCluster(cluster, { ...given, gatewayPort }, reading) ?? [];
  });
  const flags = siteFlags(form, given, folder, env);
  const databaseUrl = databaseOf(form, reading);
  const destinations = alertsEnv(form.alerts, reading);
  const metricsToken = secrets.read(form.listen?.metricsToken, ['listen', 'metricsToken']);
  for (const { use, rule } of portClashes({ coordinator: flags, clusters }))
    mistakes.push({ path: portPath(use), rule });
  mistakes.push(...listenMistakes(flags));
  if (mistakes.length) throw file.error(mistakes);

  const site = sitePlan(flags, 'config');
  const inherited = Object.keys(env).filter((name) => OF_ONE_CLUSTER.test(name));
  return {
    ...site,
    databaseUrl,
    env: {
      ...Object.fromEntries(inherited.map((name) => [name, undefined])),
      ...secrets.hidden,
      ...(metricsToken && { GRAPHWARDEN_METRICS_TOKEN: metricsToken }),
      ...(form.logLevel && { GRAPHWARDEN_LOG_LEVEL: form.logLevel }),
    },
    coordinator: { ...site.coordinator, env: destinations },
    clusters,
  };
}

export async function readPlan(path: string, given: Partial<UpFlags>): Promise<UpPlan> {
  return planOfFile(await UserFile.read(path), { given });
}

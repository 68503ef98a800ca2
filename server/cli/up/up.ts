import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { createApi } from '../../client/api.ts';
import { messageOf, StartError } from '../../runtime/errors.ts';
import { lockFolder } from '../../runtime/folder-lock.ts';
import { aborted } from '../../runtime/pause.ts';
import { listenArgs } from '../listen-flags.ts';
import { print, table } from '../terminal.ts';
import { bringUpCluster } from './cluster.ts';
import { localAddress } from './local-address.ts';
import { ownTokens } from './own-tokens.ts';
import type { ClusterPlan, UpPlan } from './plan.ts';
import { portUses } from './port-clashes.ts';
import { Ports } from './ports.ts';
import { Stages } from './stages.ts';
import type { Launch } from './stages.ts';
import { say } from './supervisor.ts';

function headline(clusters: ClusterPlan[]): string {
  const clauses = [false, true].flatMap((observed) => {
    const names = clusters
      .filter(({ settings }) => settings.observe === observed)
      .map(({ name }) => `"${name}"`);
    if (!names.length) return [];
    const noun = names.length > 1 ? 'clusters' : 'cluster';
    return `${observed ? 'observing' : 'running'} the ${noun} ${new Intl.ListFormat('en').format(names)}`;
  });
  return `Graphwarden is ${clauses.join(', and ')}. Ctrl-C stops it.`;
}

function nextSteps({ clusters }: UpPlan): string[] {
  const steps = clusters.some(({ stock }) => stock)
    ? ['Open the dashboard, and see what was found.', 'Point your clients at the gateway.']
    : [
        'Open the dashboard, and create a graph. Its page has a console, and snippets under Connect.',
        'Put it in front of your own cluster: npx graphwarden init --server URL',
      ];
  return ['Next:', ...steps.map((step) => `  ${step}`)];
}

async function startDatabase(dataDir: string, stages: Stages): Promise<string | undefined> {
  const launch = {
    name: 'database',
    stage: 'database',
    args: ['database', '--data-dir', dataDir],
  } satisfies Launch;
  if (!existsSync(join(dataDir, 'database'))) {
    say('up', 'Making the database, which takes a few seconds the first time.');
    // The process that makes it never gives back the 170 MB that this takes.
    await stages.start([launch]);
    await stages.stopStage('database');
  }
  return (await stages.start([launch]))[0];
}

async function bringUp(plan: UpPlan, stages: Stages, signal: AbortSignal): Promise<void> {
  const { coordinator, clusters, listen } = plan;
  const dataDir = resolve(plan.dataDir);
  await mkdir(dataDir, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw new StartError(`Cannot use the data folder: ${messageOf(error)}`);
  });
  await lockFolder(dataDir, 0);
  const fixed = portUses(plan).map(({ port }) => port);
  const ports = new Ports(fixed);
  // A port that is taken is reported before the database has spent seconds on its start.
  for (const port of fixed) await ports.claim(port, listen.host);
  const port = await ports.claim(coordinator.port, listen.host);

  const tokens = ownTokens(clusters.map(({ name }) => name));
  stages.env = { ...plan.env, ...tokens.env };
  const databaseUrl = plan.databaseUrl || (await startDatabase(dataDir, stages));
  stages.env.DATABASE_URL = databaseUrl;
  const [shownUrl = ''] = await stages.start([
    {
      name: 'coordinator',
      stage: 'coordinator',
      args: ['coordinator', '--port', port, ...coordinator.args, ...listenArgs(listen)],
      env: coordinator.env,
    },
  ]);

  const coordinatorUrl = await localAddress(listen, port);
  const surroundings = {
    site: { coordinatorUrl, dataDir, embeddedDatabase: !plan.databaseUrl },
    listen,
    tokens,
    ports,
    api: createApi({ urls: [coordinatorUrl], actor: 'graphwarden up', token: tokens.operator }),
    stages,
    several: clusters.length > 1,
  };
  const addresses = await Promise.all(
    clusters.map((cluster) => bringUpCluster(cluster, surroundings, signal)),
  );
  signal.throwIfAborted();
  const rows = [['Dashboard and API', shownUrl], ...addresses.flat()];
  print(headline(clusters), ...table(rows).map((line) => `  ${line}`), ...nextSteps(plan));
}

/** Runs every part until `signal` aborts, and then leaves none behind. */
export async function up(plan: UpPlan, signal: AbortSignal): Promise<void> {
  const stages = new Stages(signal);
  const stopped = aborted(signal);
  try {
    await Promise.race([bringUp(plan, stages, signal), stopped]);
    await stopped;
  } finally {
    await stages.stop();
  }
}

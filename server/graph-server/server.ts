import type { IncomingMessage } from 'node:http';
import type { Registry } from 'prom-client';
import type { Api } from '../client/api.ts';
import type { GraphName } from '../contract/names.ts';
import { coalesce } from '../runtime/coalesce.ts';
import { messageOf } from '../runtime/errors.ts';
import { closeServer, listen, requireLoopback } from '../runtime/listen.ts';
import type { ListenSettings, Running } from '../runtime/listen.ts';
import type { Log } from '../runtime/log.ts';
import { aborted, pause } from '../runtime/pause.ts';
import { FIRST_TOKEN, Keyring } from '../store/access/keyring.ts';
import type { RunToken } from '../store/access/keyring.ts';
import { passRedeemer } from '../store/access/passes.ts';
import type { Database } from '../store/database.ts';
import { patiently } from '../store/open.ts';
import { createApp } from './app.ts';
import { BoundGraphs } from './bound-graphs.ts';
import { Callers } from './callers.ts';
import { createServerMetrics } from './metrics.ts';
import { elementRoutes } from './routes/elements.ts';
import { addGraphsRoutes } from './routes/graphs.ts';
import { addGraphRoutes } from './routes/route.ts';
import { schemaRoutes } from './routes/schema.ts';
import { searchRoute } from './routes/search.ts';
import type { Indexing } from './search/graph-indexes.ts';

const GRACE_MS = 2000;
const PROBE_MS = 2000;

export interface GraphServerOptions extends ListenSettings {
  cluster: string;
  maxGraphs: number;
  database: Database;
  indexing: Omit<Indexing, 'signal'>;
  /** The coordinators, for native creates and drops. They get the client's token, never the server's. */
  apiWith: (token: string | undefined) => Api;
  runTokens: readonly RunToken[];
  metrics: Registry;
  log: Log;
  /** Why the server's agent cannot do its job, for `/readyz`. */
  unready: () => string | undefined;
  /** A native call has changed this graph's schema. */
  onSchemaChange: (graph: GraphName) => void;
}

export interface GraphServer extends Running {
  graphs: BoundGraphs;
}

export async function startGraphServer(
  options: GraphServerOptions,
  signal: AbortSignal,
): Promise<GraphServer> {
  const { cluster, database, runTokens, log } = options;
  const metrics = createServerMetrics(options.metrics);
  const keyring = new Keyring(database, { runTokens, withSessions: false });
  await patiently(() => keyring.refresh(), signal);
  if (!keyring.required) requireLoopback(options, FIRST_TOKEN);
  const callers = new Callers(keyring, passRedeemer(database, cluster), cluster);
  const graphs = new BoundGraphs(
    database,
    { ...options.indexing, signal },
    options.maxGraphs,
    metrics,
  );
  const probe = coalesce(() => database.query('SELECT 1').then(() => undefined, messageOf));
  const unready = async (): Promise<string | undefined> => {
    const silence = pause(PROBE_MS, signal).then(() => 'The database does not answer.');
    return (await Promise.race([probe(), silence])) ?? options.unready();
  };

  const health = { metrics: options.metrics, unready };
  const app = createApp({ listener: options, callers, health, metrics, log }, signal);
  const apiFor = (request: IncomingMessage): Api => options.apiWith(callers.tokenOf(request));
  addGraphsRoutes(app, { cluster, graphs, apiFor }, signal);
  addGraphRoutes(app, graphs, [
    ...schemaRoutes(options.onSchemaChange, signal),
    ...elementRoutes,
    searchRoute,
  ]);
  await app.ready();
  const url = await listen(app.server, options);
  return {
    url,
    graphs,
    stopped: Promise.all([aborted(signal), keyring.run(log, signal)]).then(() =>
      closeServer(app.server, GRACE_MS),
    ),
  };
}

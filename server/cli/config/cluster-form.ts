import { z } from 'zod';
import { clusterSettings, DEFAULT_SETTINGS } from '../../contract/cluster.ts';
import { duration } from '../../contract/duration.ts';
import { gatewayCommand } from '../commands/gateway.ts';
import { indexerCommand } from '../commands/indexer.ts';
import { serverCommand } from '../commands/server.ts';
import { shieldCommand } from '../commands/shield.ts';
import { resolverAddress, serverAddress } from '../dns/flags.ts';
import { DEFAULT_USERNAME } from '../login-flags.ts';
import { keysOf, optionsNamed } from './flag-keys.ts';
import { secret } from './secrets.ts';

/** The flags of each kind of part that a file may set. `up` decides the others. */
export const TUNING = {
  gateway: optionsNamed(
    gatewayCommand(),
    'workers',
    'hold',
    'sendTimeout',
    'stopDelay',
    'stopGrace',
  ),
  indexer: optionsNamed(
    indexerCommand(),
    ...['lease', 'batch', 'concurrency', 'poll', 'recheck', 'verifyRate', 'connections'],
  ),
  shield: optionsNamed(shieldCommand(), 'queueTimeout'),
  server: optionsNamed(serverCommand(), 'maxGraphs', 'connections', 'maxBacklog', 'indexWait'),
};

export const port = z.int().min(0).max(65_535);
const gremlinPort = z.int().min(1).max(65_535);
const name = z.string().min(1);

const url = serverAddress.describe(
  'http(s)://HOST:PORT, or dns+http(s)://NAME:PORT for every address of NAME.',
);
const server = {
  url,
  agent: z
    .boolean()
    .optional()
    .describe('False if its agent runs elsewhere, or it has none. The default is true.'),
};

function servers<T extends z.ZodType>(
  detailed: T,
): z.ZodArray<z.ZodUnion<readonly [typeof url, T]>> {
  const rule = 'must be an address, or a map with url';
  return z.array(z.union([url, detailed], { error: rule })).min(1);
}

const openSearch = z
  .strictObject({
    urls: z.array(z.string()).min(1).describe("Its nodes' addresses."),
    username: name.optional(),
    password: secret.optional(),
    caFile: name.optional().describe('The certificates to trust, in PEM.'),
    timeout: duration(60_000).optional().describe('For each call. The default is 20s.'),
  })
  .meta({ id: 'OpenSearch', description: "Where the cluster's search indexes are." });

const indexer = z.strictObject(keysOf(TUNING.indexer)).meta({ id: 'Indexer' });
const { observe, routeToUnknown, routing, markers } = clusterSettings.shape;

const anyEngine = {
  gateway: z
    .strictObject({
      port: port
        .optional()
        .describe('Where graph clients connect. With one cluster, the default is 7401.'),
      ...keysOf(TUNING.gateway),
    })
    .meta({ id: 'Gateway' })
    .optional(),
  metricsPort: port
    .default(0)
    .describe("The gateway's metrics, with the other parts' on the ports after it."),
  routing: routing.default(DEFAULT_SETTINGS.routing),
};

const stock = {
  ...anyEngine,
  dnsServers: z
    .array(resolverAddress)
    .optional()
    .describe("Resolvers for dns+ names, in place of the system's."),
  username: name.default(DEFAULT_USERNAME).describe("The engine's administrator."),
  password: secret.optional(),
  observe: observe.default(DEFAULT_SETTINGS.observe),
  routeToUnknown: routeToUnknown.default(DEFAULT_SETTINGS.routeToUnknown),
};

/** A key that no engine knows was reported before. */
const only = (engine: string): { error: z.core.$ZodErrorMap } => ({
  error: ({ code }) =>
    code === 'unrecognized_keys' ? `does not apply to the engine ${engine}` : undefined,
});

const builtin = z.strictObject(
  {
    engine: z.literal('builtin'),
    ...anyEngine,
    sample: z.boolean().default(true).describe('Make a sample graph at the first start.'),
    opensearch: openSearch.optional(),
    indexer: indexer.optional(),
    server: z.strictObject(keysOf(TUNING.server)).optional().describe('For each built-in server.'),
  },
  only('builtin'),
);

const hugegraph = z.strictObject(
  {
    engine: z.literal('hugegraph'),
    servers: servers(z.strictObject({ ...server, gremlinPort: gremlinPort.optional() })),
    gremlinPort: gremlinPort.default(8182).describe('Of each server that names no other.'),
    master: serverAddress.optional().describe('The default is the first server.'),
    ...stock,
    markers: markers.default(DEFAULT_SETTINGS.markers),
  },
  only('hugegraph'),
);

const janusgraph = z.strictObject(
  {
    engine: z.literal('janusgraph'),
    servers: servers(z.strictObject(server, only('janusgraph'))),
    ...stock,
    opensearch: openSearch.optional(),
    indexer: indexer.optional(),
    shield: z
      .strictObject({
        port: port.describe("What the servers' index address points at."),
        username: name
          .optional()
          .describe('What the servers must send. The default is janusgraph.'),
        password: secret.optional(),
        ...keysOf(TUNING.shield),
      })
      .optional(),
  },
  only('janusgraph'),
);

export const clusterForm = z.discriminatedUnion('engine', [builtin, hugegraph, janusgraph], {
  error: ({ code }) =>
    code === 'invalid_union' ? 'must be one of builtin, hugegraph, janusgraph' : undefined,
});
export type ClusterForm = z.infer<typeof clusterForm>;
export type StockForm = Exclude<ClusterForm, { engine: 'builtin' }>;
export type OpenSearchForm = z.infer<typeof openSearch>;

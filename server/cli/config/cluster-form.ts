import { z } from 'zod';
import { clusterSettings, DEFAULT_SETTINGS } from '../../contract/cluster.ts';
import type { ClusterSettings } from '../../contract/cluster.ts';
import { duration } from '../../contract/duration.ts';
import type { Engine } from '../../engines/descriptor.ts';
import { ENGINES } from '../../engines/list.ts';
import { gatewayCommand } from '../commands/gateway.ts';
import { indexerCommand } from '../commands/indexer.ts';
import { serverCommand } from '../commands/server.ts';
import { shieldCommand } from '../commands/shield.ts';
import { resolverAddress, serverAddress } from '../dns/flags.ts';
import { namesOf, SHIELD_USERNAME } from '../engines.ts';
import { DEFAULT_USERNAME } from '../login-flags.ts';
import { DEFAULT_GREMLIN_PORT } from '../server-flags.ts';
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
    ...[
      'lease',
      'batch',
      'concurrency',
      'poll',
      'recheck',
      'verifyRate',
      'routineEvery',
      'routineRate',
      'connections',
    ],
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
    apiKey: secret.optional().describe("Elasticsearch's, in place of a user name and password."),
    caFile: name.optional().describe('The certificates to trust, in PEM.'),
    timeout: duration(60_000).optional().describe('For each call. The default is 20s.'),
  })
  .meta({ id: 'OpenSearch', description: "Where the cluster's search indexes are." });

const indexer = z.strictObject(keysOf(TUNING.indexer)).meta({ id: 'Indexer' });
const { observe, routeToUnknown, routing } = clusterSettings.shape;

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

const anyStock = {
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

/** The keys that only some engines have. */
const some = {
  gremlinPort: gremlinPort
    .default(DEFAULT_GREMLIN_PORT)
    .describe('Of each server that names no other.'),
  master: serverAddress.optional().describe('The default is the first server.'),
  sample: z.boolean().default(true).describe('Make a sample graph at the first start.'),
  opensearch: openSearch.optional(),
  indexer: indexer.optional(),
  shield: z
    .strictObject({
      port: port.describe("What the servers' index address points at."),
      username: name
        .optional()
        .describe(`What the servers must send. The default is ${SHIELD_USERNAME}.`),
      password: secret.optional(),
      ...keysOf(TUNING.shield),
    })
    .optional(),
  server: z.strictObject(keysOf(TUNING.server)).optional().describe('For each built-in server.'),
};

function formOf({ name, stock, indexedBy, settings }: Engine): z.ZodObject {
  const ownPort = stock?.hasGremlinPort && { gremlinPort: gremlinPort.optional() };
  const ownSettings = Object.entries(settings).map(
    ([key, { schema, fallback }]) => [key, schema.default(fallback)] as const,
  );
  const keys = {
    engine: z.literal(name),
    ...(stock && { servers: servers(z.strictObject({ ...server, ...ownPort }, only(name))) }),
    ...(ownPort && { gremlinPort: some.gremlinPort }),
    ...(stock?.hasMaster && { master: some.master }),
    ...anyEngine,
    ...(stock ? anyStock : { sample: some.sample }),
    ...Object.fromEntries(ownSettings),
    ...(indexedBy && { opensearch: some.opensearch, indexer: some.indexer }),
    ...(indexedBy === 'engine' && { shield: some.shield }),
    ...(!stock && { server: some.server }),
  };
  return z.strictObject(keys, only(name));
}

export interface ListedServer {
  url: string;
  agent?: boolean;
  gremlinPort?: number;
}

/** A cluster of any engine. It lacks the keys that its engine has no use for, and only a stock one has `servers`. */
export type ClusterForm = z.infer<z.ZodObject<typeof anyEngine>> &
  Partial<z.infer<z.ZodObject<typeof anyStock & typeof some>> & ClusterSettings> & {
    engine: string;
    servers?: (string | ListedServer)[];
  };

export const clusterForm = z.discriminatedUnion('engine', ENGINES.map(formOf) as [z.ZodObject], {
  error: ({ code }) =>
    code === 'invalid_union' ? `must be one of ${namesOf(ENGINES).join(', ')}` : undefined,
}) as z.ZodType as z.ZodType<ClusterForm>;
export type OpenSearchForm = z.infer<typeof openSearch>;

// What to download for stock JanusGraph and Cassandra, and how each process is configured.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const VERSION = '1.1.0';
export const CASSANDRA_VERSION = '4.1.10';
export const HOST = '127.0.0.1';
export const CASSANDRA = { cql: 9042, gossip: 7000 };
export const OPENSEARCH = { port: 9280, transportPort: 9380 };
export const USERNAME = 'admin';
export const PASSWORD = 'graphwarden';
/** PASSWORD, by bcrypt. */
const PASSWORD_HASH = '$2a$04$Wx4LBqZYmZAMy98L2WVfFO3E.ZPcL2/nF5jy5NIRDeyWAHOumJp0G';

const dependency = (coordinates, more = '') => {
  const [group, artifact, version] = coordinates.split(':');
  return `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>${more}</dependency>`;
};

const pom = (dependencies, managed = '') => `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>graphwarden</groupId><artifactId>stock</artifactId><version>0</version>
  <dependencyManagement><dependencies>${managed}</dependencies></dependencyManagement>
  <dependencies>${dependencies.map((one) => dependency(one)).join('')}</dependencies>
</project>
`;

export const GOALS = [
  'dependency:copy-dependencies',
  '-DincludeScope=runtime',
  '-DoutputDirectory=lib',
];
export const CASSANDRA_POM = pom([`org.apache.cassandra:cassandra-all:${CASSANDRA_VERSION}`]);
// JanusGraph's own table of versions is imported, or Maven would choose too old a commons-lang3.
export const POM = pom(
  [
    ...['server', 'cql', 'es'].map((part) => `org.janusgraph:janusgraph-${part}:${VERSION}`),
    'org.slf4j:slf4j-simple:1.7.36',
  ],
  dependency(`org.janusgraph:janusgraph:${VERSION}`, '<type>pom</type><scope>import</scope>'),
);

/** Each value is text, or a map. JSON is YAML too. */
function write(dir, files) {
  mkdirSync(dir, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    const text =
      typeof content === 'string'
        ? content
        : name.endsWith('.yaml')
          ? JSON.stringify(content, null, 2)
          : Object.entries(content)
              .map(([key, value]) => `${key}=${value}\n`)
              .join('');
    writeFileSync(join(dir, name), text);
  }
}

/** Otherwise Cassandra makes tables faster, and loses them when it is killed. */
const isDurable = () => Boolean(process.env.JANUSGRAPH_DURABLE);

export function configureCassandra(dir) {
  write(dir, {
    'logback.xml': '<configuration/>',
    'cassandra.yaml': {
      cluster_name: 'local',
      listen_address: HOST,
      rpc_address: HOST,
      storage_port: CASSANDRA.gossip,
      native_transport_port: CASSANDRA.cql,
      seed_provider: [
        {
          class_name: 'org.apache.cassandra.locator.SimpleSeedProvider',
          parameters: [{ seeds: `${HOST}:${CASSANDRA.gossip}` }],
        },
      ],
      endpoint_snitch: 'SimpleSnitch',
      partitioner: 'org.apache.cassandra.dht.Murmur3Partitioner',
      num_tokens: 1,
      ...(isDurable()
        ? { commitlog_sync: 'batch' }
        : { commitlog_sync: 'periodic', commitlog_sync_period: '10000ms' }),
      auto_snapshot: false,
    },
  });
}

const OPENED_PACKAGES = {
  'java.base': [
    ...['loader', 'math', 'misc', 'module', 'ref', 'reflect', 'util.jar'].map(
      (name) => `jdk.internal.${name}`,
    ),
    ...['java.io', 'java.nio', 'sun.nio.ch'],
  ],
  'java.management.rmi': ['com.sun.jmx.remote.internal.rmi'],
  'java.rmi': ['sun.rmi.registry', 'sun.rmi.server'],
  'java.sql': ['java.sql'],
  'jdk.management': ['com.sun.management.internal'],
};

export function cassandraArgs(jars, dir) {
  const lib = join(jars, 'lib');
  const jamm = readdirSync(lib).find((name) => name.startsWith('jamm'));
  const properties = {
    config: `file://${join(dir, 'cassandra.yaml')}`,
    storagedir: 'data',
    skip_wait_for_gossip_to_settle: 0,
    // Each of a new graph's nine tables then flushes all the schema tables to disk.
    'test.flush_local_schema_changes': isDurable(),
  };
  return [
    '-Xmx1g',
    `-javaagent:${join(lib, jamm)}`,
    ...Object.entries(OPENED_PACKAGES).flatMap(([module, names]) =>
      names.map((name) => `--add-opens=${module}/${name}=ALL-UNNAMED`),
    ),
    ...Object.entries(properties).map(([name, value]) => `-Dcassandra.${name}=${value}`),
    '-Dcassandra-foreground=yes',
    '-Djdk.attach.allowAttachSelf=true',
    '-Dlogback.configurationFile=logback.xml',
    '-cp',
    join(lib, '*'),
    'org.apache.cassandra.service.CassandraDaemon',
  ];
}

const USERS = `<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
${['labelV', 'username', 'password'].map((key) => `<key id="${key}" for="node" attr.name="${key}" attr.type="string"/>`).join('')}
<graph id="users" edgedefault="directed"><node id="1">
<data key="labelV">user</data><data key="username">${USERNAME}</data><data key="password">${PASSWORD_HASH}</data>
</node></graph></graphml>
`;

export const STORAGE = {
  'storage.backend': 'cql',
  'storage.hostname': HOST,
  'storage.cql.local-datacenter': 'datacenter1',
  // A lock whose write takes over 100 ms is written again, and by default the third such fails the commit.
  'storage.lock.retries': '30',
};

/** As in the makers' files for Cassandra with Elasticsearch, which leave the transaction log off. */
export const SHIPPED_CACHE = {
  'cache.db-cache': true,
  'cache.db-cache-clean-wait': 20,
  'cache.db-cache-time': 180_000,
  // As text, since the first value that a setting is given fixes its type for every graph.
  'cache.db-cache-size': '0.25',
};

export function configureServer(dir, { host, port }) {
  const gremlin = 'org.apache.tinkerpop.gremlin';
  write(dir, {
    'users.xml': USERS,
    'users.properties': {
      'gremlin.graph': `${gremlin}.tinkergraph.structure.TinkerGraph`,
      'gremlin.tinkergraph.graphLocation': 'users.xml',
      'gremlin.tinkergraph.graphFormat': 'graphml',
    },
    'graph.properties': {
      'gremlin.graph': 'org.janusgraph.core.JanusGraphFactory',
      ...STORAGE,
      ...SHIPPED_CACHE,
      'index.search.backend': 'elasticsearch',
      'index.search.hostname': `${HOST}:${OPENSEARCH.port}`,
    },
    'management.properties': {
      'gremlin.graph': 'org.janusgraph.core.ConfiguredGraphFactory',
      'graph.graphname': 'ConfigurationManagementGraph',
      ...STORAGE,
      ...SHIPPED_CACHE,
    },
    'globals.groovy': '[g: graph.traversal()]\n',
    'server.yaml': {
      host,
      port,
      evaluationTimeout: 120_000,
      gremlinPool: 8,
      channelizer: `${gremlin}.server.channel.WsAndHttpChannelizer`,
      graphManager: 'org.janusgraph.graphdb.management.JanusGraphManager',
      graphs: { graph: 'graph.properties', ConfigurationManagementGraph: 'management.properties' },
      scriptEngines: {
        'gremlin-groovy': {
          plugins: {
            'org.janusgraph.graphdb.tinkerpop.plugin.JanusGraphGremlinPlugin': {},
            [`${gremlin}.server.jsr223.GremlinServerGremlinPlugin`]: {},
            [`${gremlin}.jsr223.ScriptFileGremlinPlugin`]: { files: ['globals.groovy'] },
          },
        },
      },
      authentication: {
        authenticator: `${gremlin}.server.auth.SimpleAuthenticator`,
        authenticationHandler: `${gremlin}.server.handler.SaslAndHttpBasicAuthenticationHandler`,
        config: { credentialsDb: 'users.properties' },
      },
    },
  });
}

export function serverArgs(jars) {
  return [
    '-Xmx1g',
    '-cp',
    join(jars, 'lib/*'),
    'org.janusgraph.graphdb.server.JanusGraphServer',
    'server.yaml',
  ];
}

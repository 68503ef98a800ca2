// What to download for stock HugeGraph, and how each of its processes is configured.
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, join } from 'node:path';

export const VERSION = '1.7.0';
/** The newest PD and store whose jars are on Maven Central. */
const STORAGE_VERSION = '1.5.0';
export const HOST = '127.0.0.1';
export const PD = { http: 8620, grpc: 8686, raft: 8610 };
export const STORE = { http: 8520, grpc: 8500, raft: 8510 };
export const serverPorts = (n) => ({ rest: 8080 + n, gremlin: 8180 + n });

const artifact = (name, version) =>
  `<groupId>org.apache.hugegraph</groupId><artifactId>${name}</artifactId>` +
  (version ? `<version>${version}</version>` : '');
const item = (name, version, into) =>
  `<artifactItem>${artifact(name, version)}<outputDirectory>${into}</outputDirectory></artifactItem>`;

// hugegraph-struct is published with a parent pom that does not exist, so it cannot be resolved as a dependency.
export const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>graphwarden</groupId><artifactId>stock-hugegraph</artifactId><version>0</version>
  <dependencyManagement><dependencies>
    <dependency>${artifact('hugegraph-server', VERSION)}<type>pom</type><scope>import</scope></dependency>
  </dependencies></dependencyManagement>
  <dependencies><dependency>
    ${artifact('hugegraph-dist', VERSION)}
    <exclusions><exclusion>${artifact('hugegraph-struct')}</exclusion></exclusions>
  </dependency></dependencies>
  <build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId><executions>
    <execution><id>libraries</id><configuration>
      <includeScope>runtime</includeScope><outputDirectory>lib</outputDirectory>
    </configuration></execution>
    <execution><id>programs</id><configuration><artifactItems>
      ${item('hugegraph-struct', VERSION, 'lib')}
      ${item('hg-pd-service', STORAGE_VERSION, '.')}
      ${item('hg-store-node', STORAGE_VERSION, '.')}
    </artifactItems></configuration></execution>
    <execution><id>defaults</id><configuration>
      <artifactItems>${item('hugegraph-dist', VERSION, 'defaults')}</artifactItems>
      <includes>conf/**,scripts/**</includes>
    </configuration></execution>
  </executions></plugin></plugins></build>
</project>
`;
export const GOALS = [
  'dependency:copy-dependencies@libraries',
  'dependency:copy@programs',
  'dependency:unpack@defaults',
];

const properties = (settings) =>
  Object.entries(settings)
    .map(([key, value]) => `${key}=${value}\n`)
    .join('');

function configureStorage(dir, ports, settings) {
  mkdirSync(dir, { recursive: true });
  const addresses = {
    'server.address': HOST,
    'server.port': ports.http,
    'grpc.host': HOST,
    'grpc.port': ports.grpc,
    'raft.address': `${HOST}:${ports.raft}`,
  };
  writeFileSync(join(dir, 'application.properties'), properties({ ...addresses, ...settings }));
}

export function configurePd(dir) {
  configureStorage(dir, PD, {
    'spring.application.name': 'hugegraph-pd',
    'license.verify-path': './none',
    'license.license-path': './none',
    'raft.peers-list': `${HOST}:${PD.raft}`,
    'pd.data-path': './data',
    'pd.patrol-interval': 1800,
    'pd.initial-store-count': 1,
    'pd.initial-store-list': `${HOST}:${STORE.grpc}`,
    'store.max-down-time': 172800,
    'partition.default-shard-count': 1,
    'partition.store-max-shard-count': 4,
  });
}

export function configureStore(dir) {
  configureStorage(dir, STORE, {
    'spring.application.name': 'store-node-grpc-server',
    'pdserver.address': `${HOST}:${PD.grpc}`,
    'grpc.netty-server.max-inbound-message-size': '100MB',
    'raft.disruptorBufferSize': 1024,
    'raft.max-log-file-size': 600_000_000_000,
    'raft.snapshotInterval': 1800,
    'app.data-path': './data',
    'rocksdb.total_memory_size': 1_000_000_000,
    'rocksdb.write_buffer_size': 32_000_000,
  });
}

/** The makers' own configuration, with this server's ports, PD and authentication added. */
export function configureServer(dir, { n, jars, password, tokenSecret }) {
  const { rest, gremlin } = serverPorts(n);
  const conf = (file) => join(dir, 'conf', file);
  const authenticator = 'org.apache.hugegraph.auth.StandardAuthenticator';
  const pdPeers = `${HOST}:${PD.grpc}`;
  cpSync(join(jars, 'defaults'), dir, { recursive: true });

  // The Cypher route reaches the Gremlin port through this file.
  const remote = readFileSync(conf('remote-objects.yaml'), 'utf8');
  writeFileSync(conf('remote-objects.yaml'), remote.replace(/^port:.*$/m, `port: ${gremlin}`));

  const authentication = {
    authenticator,
    authenticationHandler: 'org.apache.hugegraph.auth.WsAndHttpBasicAuthHandler',
    config: { tokens: 'conf/rest-server.properties' },
  };
  appendFileSync(
    conf('gremlin-server.yaml'),
    `\nhost: ${HOST}\nport: ${gremlin}\nauthentication: ${JSON.stringify(authentication, null, 2)}\n`,
  );
  writeFileSync(
    conf('rest-server.properties'),
    properties({
      'restserver.url': `http://${HOST}:${rest}`,
      // The default is two for each core, and a server answers 503 when they are all busy.
      'restserver.max_worker_threads': 32,
      'gremlinserver.url': `http://${HOST}:${gremlin}`,
      'server.id': `server-${n}`,
      'server.role': n === 1 ? 'master' : 'worker',
      graphs: './conf/graphs',
      usePD: true,
      'pd.peers': pdPeers,
      'auth.authenticator': authenticator,
      'auth.admin_pa': password.replaceAll('\\', '\\\\'),
      'auth.graph_store': 'hugegraph',
    }),
    { mode: 0o600 },
  );
  writeFileSync(
    conf('graphs/hugegraph.properties'),
    properties({
      'gremlin.graph': 'org.apache.hugegraph.auth.HugeFactoryAuthProxy',
      backend: 'hstore',
      serializer: 'binary',
      store: 'hugegraph',
      'pd.peers': pdPeers,
      'task.scheduler_type': 'distributed',
      // Each server would otherwise make up its own, and refuse the others' tokens.
      'auth.token_secret': tokenSecret,
    }),
    { mode: 0o600 },
  );
}

/** Five JVMs share a small machine: these favour a quick start over peak speed. */
const QUICK_START = [
  '-XX:TieredStopAtLevel=1',
  '-XX:+UseSerialGC',
  '-XX:-BytecodeVerificationRemote',
  '-Xms256m',
];

const storageArgs = (heap, jar) => [
  ...QUICK_START,
  `-Xmx${heap}`,
  '-Dspring.config.location=application.properties',
  '-jar',
  jar,
];
export const pdArgs = (jars) =>
  storageArgs('768m', join(jars, `hg-pd-service-${STORAGE_VERSION}.jar`));
export const storeArgs = (jars) =>
  storageArgs('1g', join(jars, `hg-store-node-${STORAGE_VERSION}.jar`));

export function serverArgs(jars) {
  const lib = join(jars, 'lib');
  const names = readdirSync(lib).sort();
  // Several jars hold the same classes. The logger binding and HugeGraph's own must win.
  const first = ['log4j-slf4j-impl', 'hugegraph'].flatMap((prefix) =>
    names.filter((name) => name.startsWith(prefix)),
  );
  return [
    ...QUICK_START,
    '-Xmx1g',
    '-Dlog4j.configurationFile=conf/log4j2.xml',
    '-Djava.security.manager=org.apache.hugegraph.security.HugeSecurityManager',
    '--add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED',
    '-cp',
    [...first, '*'].map((name) => join(lib, name)).join(delimiter),
    'org.apache.hugegraph.dist.HugeGraphServer',
    'conf/gremlin-server.yaml',
    'conf/rest-server.properties',
  ];
}

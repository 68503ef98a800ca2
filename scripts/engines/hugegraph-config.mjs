// What to download for stock HugeGraph, and how each of its processes is configured.
import {
  appendFileSync,
  chmodSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, join } from 'node:path';

export const VERSION = '1.7.0';
/** The newest PD and store whose jars are on Maven Central. */
const STORAGE_VERSION = '1.5.0';
export const PD = { http: 8620, grpc: 8686, raft: 8610 };
export const STORE = { http: 8520, grpc: 8500, raft: 8510 };
export const SHIPPED = { rest: 8080, gremlin: 8182 };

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

function configureStorage(dir, host, ports, settings) {
  mkdirSync(dir, { recursive: true });
  const addresses = {
    'server.address': host,
    'server.port': ports.http,
    'grpc.host': host,
    'grpc.port': ports.grpc,
    'raft.address': `${host}:${ports.raft}`,
  };
  writeFileSync(join(dir, 'application.properties'), properties({ ...addresses, ...settings }));
}

export function configurePd(dir, hostOf) {
  configureStorage(dir, hostOf('pd'), PD, {
    'spring.application.name': 'hugegraph-pd',
    'license.verify-path': './none',
    'license.license-path': './none',
    'raft.peers-list': `${hostOf('pd')}:${PD.raft}`,
    'pd.data-path': './data',
    'pd.patrol-interval': 1800,
    'pd.initial-store-count': 1,
    'pd.initial-store-list': `${hostOf('store')}:${STORE.grpc}`,
    'store.max-down-time': 172800,
    'partition.default-shard-count': 1,
    'partition.store-max-shard-count': 4,
  });
}

export function configureStore(dir, hostOf) {
  configureStorage(dir, hostOf('store'), STORE, {
    'spring.application.name': 'store-node-grpc-server',
    'pdserver.address': `${hostOf('pd')}:${PD.grpc}`,
    'grpc.netty-server.max-inbound-message-size': '100MB',
    'raft.disruptorBufferSize': 1024,
    'raft.max-log-file-size': 600_000_000_000,
    'raft.snapshotInterval': 1800,
    'app.data-path': './data',
    'rocksdb.total_memory_size': 1_000_000_000,
    'rocksdb.write_buffer_size': 32_000_000,
  });
}

/** Gives a properties file these settings, in place of any that it has. */
function amend(file, settings) {
  const kept = readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => !Object.hasOwn(settings, line.split('=')[0]));
  writeFileSync(file, `${kept.join('\n')}\n${properties(settings)}`);
  chmodSync(file, 0o600);
}

/**
 * The shipped configuration, changed as the makers' HStore image changes it when it is given a password, and with
 * what any cluster must add: PD, and each server's id and role. With `ports` it listens there, on loopback.
 */
export function configureServer(dir, { n, jars, password, tokenSecret, pdHost, ports }) {
  const conf = (file) => join(dir, 'conf', file);
  const authenticator = 'org.apache.hugegraph.auth.StandardAuthenticator';
  const pdPeers = `${pdHost}:${PD.grpc}`;
  cpSync(join(jars, 'defaults'), dir, { recursive: true });
  renameSync(conf('graphs/hstore.properties.template'), conf('graphs/hugegraph.properties'));

  const authentication = {
    authenticator,
    authenticationHandler: 'org.apache.hugegraph.auth.WsAndHttpBasicAuthHandler',
    config: { tokens: 'conf/rest-server.properties' },
  };
  appendFileSync(
    conf('gremlin-server.yaml'),
    `\nauthentication: ${JSON.stringify(authentication, null, 2)}\n`,
  );
  amend(conf('rest-server.properties'), {
    'restserver.url': `http://0.0.0.0:${SHIPPED.rest}`,
    'server.id': `server-${n}`,
    'server.role': n === 1 ? 'master' : 'worker',
    usePD: true,
    'pd.peers': pdPeers,
    'auth.authenticator': authenticator,
    'auth.admin_pa': password.replaceAll('\\', '\\\\'),
    'auth.graph_store': 'hugegraph',
  });
  amend(conf('graphs/hugegraph.properties'), {
    'gremlin.graph': 'org.apache.hugegraph.auth.HugeFactoryAuthProxy',
    'pd.peers': pdPeers,
    // Each server would otherwise make up its own, and refuse the others' tokens.
    'auth.token_secret': tokenSecret,
  });
  if (!ports) return;

  amend(conf('rest-server.properties'), {
    'restserver.url': `http://127.0.0.1:${ports.rest}`,
    'gremlinserver.url': `http://127.0.0.1:${ports.gremlin}`,
  });
  appendFileSync(conf('gremlin-server.yaml'), `port: ${ports.gremlin}\n`);
  // The Cypher route reaches the Gremlin port through this file.
  const remote = readFileSync(conf('remote-objects.yaml'), 'utf8');
  writeFileSync(
    conf('remote-objects.yaml'),
    remote.replace(/^port:.*$/m, `port: ${ports.gremlin}`),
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
    // A server has two threads for each core, and answers 503 when they are all busy.
    '-XX:ActiveProcessorCount=16',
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

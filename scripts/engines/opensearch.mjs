// One stock OpenSearch or Elasticsearch node on this machine. A command, and a module for tests.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { downloadElasticsearch } from './elasticsearch.mjs';
import { killProcess, runAsCommand, runningPid, startProcess } from './processes.mjs';
import { cacheDir, condaPackages } from './toolchain.mjs';

export const VERSION = '2.19.1';
const MODULES = ['analysis-common', 'geo', 'lang-painless', 'reindex', 'transport-netty4'];
const silent = () => {};

const LOGGING = `status = error
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = [%d{ISO8601}][%-5p][%c{1.}] %m%n
rootLogger.level = info
rootLogger.appenderRef.console.ref = console
`;

const conda = (log, name, ...packages) => condaPackages({ name, packages, log });

const ENGINES = {
  opensearch: {
    title: 'OpenSearch',
    version: VERSION,
    prefix: 'opensearch',
    async download(version, log) {
      // The package asks for a newer Java, on which it does not start.
      const folder = await conda(
        log,
        `opensearch-${version}`,
        '--no-deps',
        `opensearch=${version}`,
      );
      return { home: join(folder, 'libexec/opensearch'), modules: MODULES };
    },
  },
  elasticsearch: {
    title: 'Elasticsearch',
    version: '7.10.2',
    prefix: 'es',
    download: downloadElasticsearch,
  },
};

/** `words` is such as `opensearch` or `opensearch@2.19.1`. */
export function searchEngine(words) {
  const [name, version] = words.split('@');
  if (!Object.hasOwn(ENGINES, name))
    throw new Error(
      `No search engine is named "${name}". Choose ${Object.keys(ENGINES).join(' or ')}.`,
    );
  return { ...ENGINES[name], name, ...(version && { version }) };
}

async function download(engine, log) {
  const setting = process.env.OPENSEARCH_JAVA_HOME;

  if (setting && !fs.existsSync(join(setting, 'bin/java')))
    throw new Error(`OPENSEARCH_JAVA_HOME is ${setting}, which has no bin/java.`);
  const java = setting ? resolve(setting) : await conda(log, 'java17', 'openjdk=17');
  return { ...(await engine.download(engine.version, log, java)), java };
}

/** OpenSearch refuses to run as root. */
function account() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

/** Root's cache is closed to the account that runs OpenSearch, so that gets copies, as links if it can. */
function provide(from, to) {
  try {
    execFileSync('cp', ['-al', from, to], { stdio: 'ignore' });
  } catch {
    fs.rmSync(to, { recursive: true, force: true });
    fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true });
  }
}

async function install(dir, engine, log) {
  const { home, modules, java } = await download(engine, log);
  const { uid, gid } = account();
  const own = ['.', 'config', 'data', 'logs', 'tmp'];
  for (const folder of [...own, 'bin', 'modules', 'plugins'])
    fs.mkdirSync(join(dir, folder), { recursive: true });
  for (const part of ['lib', ...modules.map((name) => `modules/${name}`)])
    provide(join(home, part), join(dir, part));
  if (uid === undefined || process.env.OPENSEARCH_JAVA_HOME)
    fs.symlinkSync(java, join(dir, 'java'));
  else provide(java, join(dir, 'java'));
  fs.writeFileSync(join(dir, 'config/log4j2.properties'), LOGGING);
  if (uid !== undefined) for (const folder of own) fs.chownSync(join(dir, folder), uid, gid);
}

function javaArgs(
  dir,
  { name: engine, title, prefix },
  { port, transportPort, heap, quick, more },
) {
  const settings = {
    'discovery.type': 'single-node',
    'network.host': '127.0.0.1',
    'http.port': port,
    'transport.port': transportPort,
    'cluster.routing.allocation.disk.threshold_enabled': false,
    ...more,
  };
  return [
    `-Xms${heap}`,
    `-Xmx${heap}`,
    ...(quick ? ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC'] : ['-XX:+UseG1GC']),
    '-Djava.awt.headless=true',
    '-Dfile.encoding=UTF-8',
    '-Djava.locale.providers=SPI,COMPAT',
    `-Djava.io.tmpdir=${join(dir, 'tmp')}`,
    '-Djna.nosys=true',
    '-Dio.netty.noUnsafe=true',
    '-Dio.netty.noKeySetOptimization=true',
    '-Dlog4j2.disable.jmx=true',
    '-Dlog4j.shutdownHookEnabled=false',
    `-D${prefix}.path.home=${dir}`,
    `-D${prefix}.path.conf=${join(dir, 'config')}`,
    `-D${prefix}.distribution.type=tar`,
    `-D${prefix}.bundled_jdk=false`,
    '-cp',
    join(dir, 'lib/*'),
    `org.${engine}.bootstrap.${title}`,
    ...Object.entries(settings).map(([name, value]) => `-E${name}=${value}`),
  ];
}

/**
 * The node that lives in the empty or earlier used folder `dir`. `quick` gives up Java's optimising compiler
 * for a faster start, so it is not for benchmarks. `more` has further settings.
 */
export function openSearchNode(
  dir,
  { port, transportPort, heap = '512m', quick = true, more, engine = searchEngine('opensearch') },
) {
  const url = `http://127.0.0.1:${port}`;
  const ports = [port, transportPort];
  const answers = () =>
    fetch(`${url}/_cluster/health?wait_for_status=yellow&timeout=1s`, {
      signal: AbortSignal.timeout(10_000),
    }).then(
      (response) => response.ok,
      () => false,
    );
  return {
    url,
    answers,
    pid: () => runningPid(dir),
    /** Starts it with the data that it had, unless it runs, and waits until it works. */
    start: ({ log = silent } = {}) =>
      startProcess({
        name: engine.title,
        dir,
        ports,
        async prepare() {
          if (!fs.existsSync(join(dir, 'config/log4j2.properties')))
            await install(dir, engine, log);
          const args = javaArgs(dir, engine, { port, transportPort, heap, quick, more });
          return { java: join(dir, 'java/bin/java'), args, account: account() };
        },
        ready: answers,
        log,
      }),
    /** Kills it as a crash would, and keeps its data. */
    kill: () => killProcess(dir, ports),
  };
}

/** A node's folder must be where another account can reach it, so `link` only points to it. */
export function linkedFolder(link, make) {
  if (make && !fs.existsSync(link)) {
    fs.mkdirSync(dirname(link), { recursive: true });
    fs.rmSync(link, { force: true });
    fs.symlinkSync(fs.mkdtempSync(join(tmpdir(), 'graphwarden-opensearch-')), link);
  }
  return fs.existsSync(link) ? fs.realpathSync(link) : link;
}

const USAGE = `Usage: npm run opensearch -- COMMAND

  up      download OpenSearch ${VERSION} and start it, with the data that it had
  kill    kill it, and keep its data
  down    stop it and delete its data
  status  exits with 1 unless it is up

Settings: OPENSEARCH_PORT (9200), OPENSEARCH_JAVA_HOME (Java 17), GRAPHWARDEN_CACHE`;

async function main([command]) {
  const log = console.log;
  const port = Number(process.env.OPENSEARCH_PORT || 9200);
  if (!Number.isInteger(port) || port < 1024 || port > 65_435)
    throw new Error('OPENSEARCH_PORT must be a whole number from 1024 to 65435.');
  const link = join(cacheDir(), `opensearch-run-${port}`);
  const dir = linkedFolder(link, command === 'up');
  const node = openSearchNode(dir, { port, transportPort: port + 100 });
  switch (command) {
    case 'up':
      await node.start({ log });
      log(`It has no security plugin. To use it: export GRAPHWARDEN_OPENSEARCH_URL=${node.url}`);
      return 0;
    case 'kill':
      await node.kill();
      return 0;
    case 'down':
      await node.kill();
      for (const path of [dir, link]) fs.rmSync(path, { recursive: true, force: true });
      return 0;
    case 'status': {
      const state = !node.pid() ? 'down' : (await node.answers()) ? 'up' : 'not answering';
      log(`${node.url}  ${state}`);
      return state === 'up' ? 0 : 1;
    }
    default:
      console.error(USAGE);
      return 2;
  }
}

await runAsCommand(import.meta.url, main);

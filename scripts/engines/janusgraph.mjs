// A stock JanusGraph cluster on this machine: Cassandra, a search engine and two servers. A command, and a module for tests.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as config from './janusgraph-config.mjs';
import { linkedFolder, openSearchNode, searchEngine } from './opensearch.mjs';
import { firstTaken, killProcess, runAsCommand, runningPid, startProcess } from './processes.mjs';
import { cacheDir, java11, mavenDownload } from './toolchain.mjs';

const jars = join(cacheDir(), `janusgraph-${config.VERSION}`);
const cassandraJars = join(cacheDir(), `cassandra-${config.CASSANDRA_VERSION}`);
const runDir = process.env.JANUSGRAPH_RUN_DIR ?? join(cacheDir(), 'janusgraph-run');
/** Without Java's optimising compiler a process starts sooner and runs slower. */
const quick = !process.env.JANUSGRAPH_FULL_SPEED;
const JAVA_FLAGS = quick ? ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC'] : [];
const silent = () => {};
const engine = searchEngine(process.env.JANUSGRAPH_SEARCH || 'elasticsearch');

export const { USERNAME: username, PASSWORD: password } = config;
export const openSearchUrl = `http://${config.HOST}:${config.OPENSEARCH.port}`;

/** `server1` and `server2` are the usual two. From `server3` on, each has an address of its own and one port. */
export function serverNamed(name) {
  const n = Number(/^server([1-9]\d?)$/.exec(name)?.[1]);
  if (!n)
    throw new Error(
      `No process is named "${name ?? ''}". Choose cassandra, search, or server1 to server99.`,
    );
  const [host, port] = n <= 2 ? [config.HOST, 8280 + n] : [`127.0.0.${n}`, 8281];
  return { name, host, port, url: `http://${host}:${port}` };
}

export const servers = ['server1', 'server2'].map(serverNamed);

const openSearch = (make = false) =>
  openSearchNode(linkedFolder(join(runDir, 'search'), make), {
    ...config.OPENSEARCH,
    quick,
    // JanusGraph refuses a version that Elasticsearch never had.
    more: engine.name === 'opensearch' && { 'compatibility.override_main_response_version': true },
    engine,
  });

function named(name) {
  const dir = join(runDir, String(name));
  if (name === 'cassandra') {
    const args = () => config.cassandraArgs(cassandraJars, dir);
    const { cql: port } = config.CASSANDRA;
    return { dir, host: config.HOST, port, configure: config.configureCassandra, args };
  }
  const server = serverNamed(name);
  const configure = () => config.configureServer(dir, server);
  return { dir, ...server, configure, args: () => config.serverArgs(jars) };
}

/** Downloads what is missing, and gives the Java binary. */
export async function download({ log = silent } = {}) {
  const { GOALS: goals } = config;
  const [java] = await Promise.all([
    java11(log),
    mavenDownload({ dir: cassandraJars, pom: config.CASSANDRA_POM, goals, log }).then(() =>
      mavenDownload({ dir: jars, pom: config.POM, goals, log }),
    ),
  ]);
  return java;
}

/** Starts one process with the data that it had, unless it runs, and waits until it works. */
export async function start(name, { log = silent } = {}) {
  if (name === 'search') return openSearch(true).start({ log });
  const { dir, host, port, configure, args } = named(name);
  async function prepare() {
    const java = await download({ log });
    configure(dir);
    return { java, args: [...JAVA_FLAGS, ...args()] };
  }
  // Both programs open their port last.
  const ready = () => firstTaken([port], host);
  await startProcess({ name, dir, host, ports: [port], prepare, ready, log });
}

function end(name, signal) {
  const { dir, host, port } = named(name);
  return killProcess(dir, [port], { host, signal });
}

/** Kills one process as a crash would, and keeps its data. */
export function kill(name) {
  return name === 'search' ? openSearch().kill() : end(name, 'SIGKILL');
}

/** Stops a server as a rollout would, so that it closes its graphs. */
export function stop(name) {
  return end(name, 'SIGTERM');
}

export function pidOf(name) {
  return name === 'search' ? openSearch().pid() : runningPid(named(name).dir);
}

/** Starts whatever does not run yet. */
export async function up({ log = silent } = {}) {
  await Promise.all(['cassandra', 'search'].map((name) => start(name, { log })));
  // The first server makes the keyspaces, and the second would race it.
  for (const { name } of servers) await start(name, { log });
}

const started = () => (existsSync(runDir) ? readdirSync(runDir) : []);

/** Stops everything and deletes its data, so that the next `up` starts empty. Downloads are kept. */
export async function down() {
  await Promise.all(started().map(kill));
  for (const path of [linkedFolder(join(runDir, 'search')), runDir])
    rmSync(path, { recursive: true, force: true });
}

const USAGE = `Usage: npm run janusgraph -- COMMAND

  up          download and start Cassandra, the search engine and two servers
  down        stop them and delete their data
  status      show each process; exits with 1 unless all run
  kill NAME   kill one process: cassandra, search, server1, server2
  stop NAME   stop a server cleanly
  start NAME  start it again, or add a server: server3 is at 127.0.0.3:8281, and so on

Settings: JANUSGRAPH_SEARCH (elasticsearch, opensearch, or such as opensearch@2.19.1),
JANUSGRAPH_DURABLE (1: Cassandra keeps its data when it is killed), JAVA11, OPENSEARCH_JAVA_HOME, GRAPHWARDEN_CACHE`;

async function main([command, name]) {
  const log = console.log;
  switch (command) {
    case 'up':
      await up({ log });
      for (const { url } of servers) log(url);
      log(`Sign in as ${username}, with "${password}". ${engine.title} is at ${openSearchUrl}.`);
      return 0;
    case 'down':
    case 'start':
    case 'stop':
    case 'kill':
      await { down, start, stop, kill }[command](name, { log });
      return 0;
    case 'status': {
      const usual = ['cassandra', 'search', ...servers.map((server) => server.name)];
      for (const each of new Set([...usual, ...started()]))
        log(`${each.padEnd(12)}${pidOf(each) ?? 'down'}`);
      return usual.every(pidOf) ? 0 : 1;
    }
    default:
      console.error(USAGE);
      return 2;
  }
}

await runAsCommand(import.meta.url, main);

// A stock HugeGraph cluster on this machine: PD, one store and three servers. A command, and a module for tests.
import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as config from './hugegraph-config.mjs';
import { hasNamespaces, network } from './network.mjs';
import { firstTaken, killProcess, runAsCommand, runningPid, startProcess } from './processes.mjs';
import { cacheDir, java11, mavenDownload } from './toolchain.mjs';

const jars = join(cacheDir(), `hugegraph-${config.VERSION}`);
const runDir = process.env.HUGEGRAPH_RUN_DIR ?? join(cacheDir(), 'hugegraph-run');
const passwordFile = join(runDir, 'password');
const SERVERS = ['server1', 'server2', 'server3'];
/** Where a server's Gremlin port, which is shipped on loopback, can be reached from outside its namespace. */
const FORWARDED = 18182;

/** A cluster in a folder of its own has a network of its own. Undefined where all listen on loopback. */
const namespaces =
  process.env.HUGEGRAPH_NETWORK !== 'loopback' && hasNamespaces()
    ? network(process.env.HUGEGRAPH_RUN_DIR ? createHash('sha1').update(runDir).digest()[0] : 0, [
        'pd',
        'store',
        ...SERVERS,
      ])
    : undefined;
const hostOf = (name) => namespaces?.hostOf(name) ?? '127.0.0.1';
const address = (name, port) => `http://${hostOf(name)}:${port}`;
const portsOf = (n) =>
  namespaces
    ? { rest: config.SHIPPED.rest, gremlin: FORWARDED }
    : { rest: 8080 + n, gremlin: 8180 + n };
const silent = () => {};

export const username = 'admin';
/** A cluster keeps the password that it was first started with. */
export const password = () =>
  existsSync(passwordFile)
    ? readFileSync(passwordFile, 'utf8')
    : process.env.HUGEGRAPH_PASSWORD || 'graphwarden';

function tokenSecret() {
  const file = join(runDir, 'token-secret');
  if (!existsSync(file)) writeFileSync(file, randomBytes(32).toString('hex'), { mode: 0o600 });
  return readFileSync(file, 'utf8');
}

export const servers = SERVERS.map((name, place) => ({
  name,
  url: address(name, portsOf(place + 1).rest),
  gremlinUrl: address(name, portsOf(place + 1).gremlin),
  master: place === 0,
}));

/** The body of a successful answer, or undefined for as long as the process cannot give one. */
async function answer(url, init) {
  try {
    const response = await fetch(url, { ...init, signal: AbortSignal.timeout(10_000) });
    const body = await response.text();
    return response.ok ? body : undefined;
  } catch {
    return undefined;
  }
}

const pdStores = () => answer(`${address('pd', config.PD.http)}/v1/stores`);

async function serverAnswers({ gremlinUrl }) {
  const headers = {
    authorization: `Basic ${Buffer.from(`${username}:${password()}`).toString('base64url')}`,
    'content-type': 'application/json',
  };
  return (
    (await answer(gremlinUrl, { method: 'POST', headers, body: '{"gremlin":"1"}' })) !== undefined
  );
}

const PROCESSES = {
  pd: {
    ports: Object.values(config.PD),
    configure: config.configurePd,
    args: config.pdArgs,
    ready: async () => /"status":\s*0/.test((await pdStores()) ?? ''),
  },
  store: {
    ports: Object.values(config.STORE),
    configure: config.configureStore,
    args: config.storeArgs,
    // The store registers with PD in the background, and a server that starts before then fails.
    ready: async () =>
      (await firstTaken([config.STORE.http], hostOf('store'))) !== undefined &&
      /"state":\s*"Up"/.test((await pdStores()) ?? ''),
  },
  ...Object.fromEntries(
    servers.map((server, index) => [
      server.name,
      {
        ports: namespaces ? [config.SHIPPED.rest] : Object.values(portsOf(index + 1)),
        configure: (dir) =>
          config.configureServer(dir, {
            n: index + 1,
            jars,
            password: password(),
            tokenSecret: tokenSecret(),
            pdHost: hostOf('pd'),
            ports: namespaces ? undefined : portsOf(index + 1),
          }),
        args: config.serverArgs,
        ready: () => serverAnswers(server),
      },
    ]),
  ),
};

function named(name) {
  if (!Object.hasOwn(PROCESSES, name)) {
    throw new Error(
      `No process is named "${name ?? ''}". Choose from: ${Object.keys(PROCESSES).join(', ')}.`,
    );
  }
  return { ...PROCESSES[name], dir: join(runDir, name) };
}

/** Downloads what is missing, and gives the Java binary. */
export async function download({ log = silent } = {}) {
  const [java] = await Promise.all([
    java11(log),
    mavenDownload({ dir: jars, pom: config.POM, goals: config.GOALS, log }),
  ]);
  return java;
}

/** It ends with its server, so that a connection to a server that is down is refused. */
const forwarderDir = (name) => join(runDir, name, 'forwarder');

function startForwarder(name) {
  const [dir, host] = [forwarderDir(name), hostOf(name)];
  const script = fileURLToPath(new URL('forward.mjs', import.meta.url));
  const java = [
    ...namespaces.enter(name),
    process.execPath,
    script,
    host,
    FORWARDED,
    config.SHIPPED.gremlin,
  ].map(String);
  mkdirSync(dir, { recursive: true });
  return startProcess({
    ...{ name: `the forwarder of ${name}`, dir, host, ports: [FORWARDED], log: silent },
    prepare: () => ({ java, args: [] }),
    ready: () => firstTaken([FORWARDED], host),
  });
}

/** Starts one process with the data that it had, unless it runs, and waits until it works. */
export async function start(name, { log = silent } = {}) {
  const { dir, ports, configure, args, ready } = named(name);
  if (!existsSync(passwordFile))
    throw new Error(`There is no cluster to start ${name} in. Run \`up\` first.`);
  if (!existsSync(dir)) configure(dir, hostOf);
  if (namespaces && SERVERS.includes(name)) await startForwarder(name);
  const prepare = async () => ({
    java: [...(namespaces?.enter(name) ?? []), await download({ log })],
    args: args(jars),
  });
  await startProcess({ name, dir, host: hostOf(name), ports, prepare, ready, log });
}

/** A new address for one process, as a pod gets when it is replaced. It needs namespaces. */
export const addAddress = (name) => namespaces.addAddress(name);

/** Undefined while it does not run. */
export const pid = (name) => runningPid(named(name).dir);

/** Kills one process as a crash would, and keeps its data. */
export async function kill(name) {
  const { dir, ports } = named(name);
  await killProcess(dir, ports, { host: hostOf(name) });
  await killProcess(forwarderDir(name), [FORWARDED], { host: hostOf(name) });
}

/** Starts whatever does not run yet. */
export async function up({ log = silent } = {}) {
  if (/[:\s]/.test(password()))
    throw new Error('HUGEGRAPH_PASSWORD cannot hold a colon or white space.');
  await download({ log });
  mkdirSync(runDir, { recursive: true });
  writeFileSync(passwordFile, password(), { mode: 0o600 });
  namespaces?.create();
  await start('pd', { log });
  await start('store', { log });
  // The first server writes the admin user, the default graph space and the system graph; the others would race it.
  const [master, ...workers] = servers;
  await start(master.name, { log });
  await Promise.all(workers.map(({ name }) => start(name, { log })));
  return { servers, username, password: password() };
}

/** Stops everything and deletes its data, so that the next `up` starts empty. Downloads are kept. */
export async function down() {
  await Promise.all(Object.keys(PROCESSES).map(kill));
  namespaces?.remove();
  rmSync(runDir, { recursive: true, force: true });
}

export function status() {
  return Promise.all(
    Object.keys(PROCESSES).map(async (name) => {
      const { dir, ports, ready } = named(name);
      const pid = runningPid(dir);
      const state = !pid ? 'down' : (await ready()) ? 'up' : 'not answering';
      return { name, state, pid, ports };
    }),
  );
}

const USAGE = `Usage: npm run hugegraph -- COMMAND

  up          download and start PD, a store and three servers
  down        stop them and delete their data
  status      show each process; exits with 1 unless all are up
  kill NAME   kill one process: ${Object.keys(PROCESSES).join(', ')}
  start NAME  start it again
  restart NAME  both; a server may be named by its address

Settings: JAVA11, HUGEGRAPH_PASSWORD, HUGEGRAPH_NETWORK=loopback, GRAPHWARDEN_CACHE`;

async function main([command, name]) {
  const log = console.log;
  switch (command) {
    case 'up':
      await up({ log });
      for (const { url, gremlinUrl, master } of servers)
        log(`${url}  Gremlin ${gremlinUrl}${master ? '  master' : ''}`);
      log(`Sign in as ${username}, with HUGEGRAPH_PASSWORD (by default "graphwarden").`);
      if (!namespaces)
        log(
          'PD and the store open their gRPC and Raft ports on every interface: use a trusted network.',
        );
      return 0;
    case 'down':
      await down();
      return 0;
    case 'start':
      await start(name, { log });
      return 0;
    case 'kill':
      await kill(name);
      return 0;
    case 'restart': {
      const named = servers.find(({ url }) => url === name)?.name ?? name;
      await kill(named);
      await start(named, { log });
      return 0;
    }
    case 'status': {
      const rows = await status();
      for (const row of rows) {
        log(
          `${row.name.padEnd(9)}${row.state.padEnd(15)}${String(row.pid ?? '-').padEnd(9)}${row.ports.join(' ')}`,
        );
      }
      return rows.every((row) => row.state === 'up') ? 0 : 1;
    }
    default:
      console.error(USAGE);
      return 2;
  }
}

await runAsCommand(import.meta.url, main);

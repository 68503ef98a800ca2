// Java processes that outlive the launcher. Each has a folder of its own, with its pid and its output.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  closeSync,
  existsSync,
  openSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const POLL_MS = 250;
const START_TIMEOUT_MS = 300_000;

/** Pids are reused, so a process counts as ours only while its command line carries this. */
const tag = (dir) => `-Dgraphwarden.launched=${dir}/`;

/** The pid of the process that was started in `dir`, if it still runs. */
export function runningPid(dir) {
  const file = join(dir, 'pid');
  if (!existsSync(file)) return undefined;
  const pid = Number(readFileSync(file, 'utf8'));
  return Number.isInteger(pid) && pid > 1 && commandLine(pid).includes(tag(dir)) ? pid : undefined;
}

function commandLine(pid) {
  try {
    return process.platform === 'linux'
      ? readFileSync(`/proc/${pid}/cmdline`, 'utf8')
      : execFileSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' });
  } catch {
    return '';
  }
}

async function spawnJava(dir, { java, args, account }) {
  const output = openSync(join(dir, 'out.log'), 'a');
  try {
    const [program, ...before] = [java].flat();
    const child = spawn(program, [...before, tag(dir), ...args], {
      cwd: dir,
      detached: true,
      stdio: ['ignore', output, output],
      ...account,
    });
    await once(child, 'spawn');
    writeFileSync(join(dir, 'pid'), String(child.pid));
    child.unref();
    return child;
  } finally {
    closeSync(output);
  }
}

/**
 * Starts the process that lives in `dir`, unless it runs, and waits until it is `ready`. `prepare` readies
 * the folder, and gives `{java, args, account}`. `java` may be several words, which end in that program.
 */
export async function startProcess({ name, dir, host, ports, prepare, ready, log }) {
  const began = Date.now();
  let runs = () => runningPid(dir);
  if (!runs()) {
    const taken = await firstTaken(ports, host);
    if (taken)
      throw new Error(
        `Cannot start ${name}: port ${taken} is used by a process that this launcher did not start.`,
      );
    const child = await spawnJava(dir, await prepare());
    // Its command line reads as empty while it is still being executed.
    runs = () => child.exitCode === null && child.signalCode === null;
  }
  const output = join(dir, 'out.log');
  await until(`${name} to start (see ${output})`, START_TIMEOUT_MS, () => {
    if (runs()) return ready();
    const last = readFileSync(output, 'utf8').trim().split('\n').slice(-15).join('\n');
    throw new Error(
      `${name} ended while starting. These are the last lines of ${output}:\n${last}`,
    );
  });
  log(`${name} is up (${Math.round((Date.now() - began) / 1000)} s)`);
}

/** Returns once the process is gone and has let go of `ports`. */
export async function killProcess(dir, ports, { host, signal = 'SIGKILL' } = {}) {
  const pid = runningPid(dir);
  if (pid === undefined) return;
  process.kill(pid, signal);
  await until(
    `process ${pid} to end`,
    120_000,
    async () => !runningPid(dir) && !(await firstTaken(ports, host)),
  );
  rmSync(join(dir, 'pid'));
}

/** The first of `ports` on which something listens on loopback. */
export async function firstTaken(ports, host = '127.0.0.1') {
  const taken = await Promise.all(ports.map((port) => listening(port, host)));
  return ports[taken.indexOf(true)];
}

function listening(port, host) {
  return new Promise((resolve) => {
    const socket = connect(port, host);
    socket.once('error', () => resolve(false));
    socket.once('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}

export async function until(what, timeoutMs, condition) {
  const deadline = Date.now() + timeoutMs;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Waited ${timeoutMs / 1000} s for ${what}.`);
    await sleep(POLL_MS);
  }
}

/** Runs `main` when the module at `url` is the program, and takes its result for the exit code. */
export async function runAsCommand(url, main) {
  const [, program, ...args] = process.argv;
  if (!program || !existsSync(program) || realpathSync(program) !== fileURLToPath(url)) return;
  // Node 20's first fetch can hang on a connection that is closed at once, and its timeout keeps no process alive.
  const alive = setInterval(() => {}, START_TIMEOUT_MS);
  try {
    process.exitCode = await main(args);
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  } finally {
    clearInterval(alive);
  }
}
